#include "solvers/spectral/waves.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "problems/geometry/quadrature.hpp"

namespace pdetrial::spectral {
namespace {

/// With `fill` for the axes that the domain lacks.
Counts within(const problems::Domain& domain, Counts counts, int fill) {
  counts.tail(3 - domain.space_dimension()).setConstant(fill);
  return counts;
}

fftw_complex* as_fftw(Eigen::ArrayXcd& values) { return reinterpret_cast<fftw_complex*>(values.data()); }

}  // namespace

Waves::Waves(const problems::Domain& domain, const Counts& highest)
    : domain_(&domain), highest_(within(domain, highest, 0)), multiplicity_(1 + (periods(0) > 0).cast<double>()) {}

Eigen::ArrayXd Waves::periods(int axis) const {
  Eigen::ArrayXd result(count());
  for_each_run([&](Index row, int y, int z) {
    for (int x = 0; x <= highest_[0]; ++x) result[row + x] = Counts(x, y, z)[axis];
  });
  return result;
}

Eigen::ArrayXcd Waves::symbol(const problems::Derivative& derivative) const {
  Eigen::ArrayXcd result = Eigen::ArrayXcd::Ones(count());
  for (const int axis : derivative)
    result *= std::complex(0.0, 2 * std::numbers::pi / domain_->axes[axis].length()) * periods(axis);
  return result;
}

Eigen::ArrayXd Waves::rms(const Spectrum& spectrum) const {
  return (spectrum.abs2().colwise() * multiplicity_).colwise().sum().sqrt().transpose();
}

Spectrum Waves::taken_from(const Waves& other, const Spectrum& spectrum) const {
  Spectrum result = Spectrum::Zero(count(), spectrum.cols());
  const Counts shared = highest_.min(other.highest_);
  for_each_run([&](Index row, int y, int z) {
    if (std::abs(y) <= shared[1] && std::abs(z) <= shared[2])
      result.middleRows(row, shared[0] + 1) = spectrum.middleRows(other.row_of(y, z), shared[0] + 1);
  });
  return result;
}

int fast_size(int least) {
  const auto power = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(least, 8))));
  for (const int quarters : {4, 5, 6}) {
    if (power / 4 * quarters >= least) return power / 4 * quarters;
  }
  return 2 * power;
}

Transform::Transform(const problems::Domain& domain, const Counts& counts)
    : domain_(&domain),
      counts_(within(domain, counts, 1)),
      buffer_(Index{counts_[0] / 2 + 1} * counts_[1] * counts_[2]) {}

Matrix Transform::points(double shift) const {
  std::vector<problems::Rule> lines;
  for (int axis = 0; axis < domain_->space_dimension(); ++axis) {
    const problems::Axis& range = domain_->axes[axis];
    const double spacing = range.length() / counts_[axis];
    lines.push_back(
        problems::uniform(counts_[axis], range.lower + shift * spacing, range.upper + (shift - 1) * spacing));
  }
  return product(lines).points;
}

Index Transform::place_of(int y, int z) const {
  return Index{counts_[0] / 2 + 1} * ((y < 0 ? y + counts_[1] : y) + counts_[1] * (z < 0 ? z + counts_[2] : z));
}

void Transform::to_values(const Waves& waves, const std::complex<double>* amplitudes, const Eigen::ArrayXcd& factors,
                          double* values) {
  if (!backward_) {
    const Eigen::ArrayXi slowest_first = counts_.head(waves.dimension()).reverse();
    backward_ = numerics::plan_fft(size(), [&] {
      return fftw_plan_dft_c2r(waves.dimension(), slowest_first.data(), as_fftw(buffer_), values, FFTW_ESTIMATE);
    });
  }
  const Index run = waves.highest()[0] + 1;
  buffer_.setZero();
  waves.for_each_run([&](Index row, int y, int z) {
    const auto given = Eigen::ArrayXcd::Map(amplitudes + row, run);
    if (factors.size() == 0) {
      buffer_.segment(place_of(y, z), run) = given;
    } else {
      buffer_.segment(place_of(y, z), run) = given * factors.segment(row, run);
    }
  });
  fftw_execute_dft_c2r(backward_.get(), as_fftw(buffer_), values);
}

void Transform::to_amplitudes(const Waves& waves, const double* values, std::complex<double>* amplitudes) {
  auto* const input = const_cast<double*>(values);  // this direction leaves it as it is
  if (!forward_) {
    const Eigen::ArrayXi slowest_first = counts_.head(waves.dimension()).reverse();
    forward_ = numerics::plan_fft(size(), [&] {
      return fftw_plan_dft_r2c(waves.dimension(), slowest_first.data(), input, as_fftw(buffer_), FFTW_ESTIMATE);
    });
  }
  fftw_execute_dft_r2c(forward_.get(), input, as_fftw(buffer_));
  const Index run = waves.highest()[0] + 1;
  const double per_point = 1 / static_cast<double>(size());
  waves.for_each_run([&](Index row, int y, int z) {
    Eigen::ArrayXcd::Map(amplitudes + row, run) = per_point * buffer_.segment(place_of(y, z), run);
  });
}

}  // namespace pdetrial::spectral
