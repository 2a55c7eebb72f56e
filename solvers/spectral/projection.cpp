#include "solvers/spectral/projection.hpp"

#include <numbers>

#include "core/status.hpp"
#include "solvers/spectral/tails.hpp"

namespace pdetrial::spectral {

InitialAmplitudes::InitialAmplitudes(const problems::Problem& problem, const Semilinear& form, int least_points)
    : domain_(problem.domain),
      form_(form),
      points_(fast_size(least_points)),
      waves_(domain_, Counts::Zero()),
      change_(Eigen::ArrayXd::Constant(problem.unknown_count(), HUGE_VAL)) {
  sample();
}

void InitialAmplitudes::sample() {
  Transform transform(domain_, Counts::Constant(points_));
  waves_ = Waves(domain_, Counts::Constant(points_ / 2 - 1));
  std::vector<Expr> data;
  for (const Semilinear::Unknown& unknown : form_.unknowns) data.push_back(unknown.initial);
  // In the middles of cells, a jump across the ends is integrated to second order.
  const Matrix values = evaluate(data, transform.points(0.5));
  if (!values.allFinite()) throw RunError(Status::failed, "an initial condition is not finite at a node of the grid");
  amplitudes_.resize(waves_.count(), values.cols());
  for (Index k = 0; k < values.cols(); ++k)
    transform.to_amplitudes(waves_, values.col(k).data(), amplitudes_.col(k).data());
  const int highest = waves_.highest()[0];
  const Eigen::ArrayXcd half_cells = Eigen::ArrayXcd::NullaryExpr(2 * highest + 1, [&](Index i) {
    return std::polar(1.0, -std::numbers::pi * static_cast<double>(i - highest) / points_);
  });
  waves_.for_each_run([&](Index row, int y, int z) {
    amplitudes_.middleRows(row, highest + 1).colwise() *=
        half_cells.tail(highest + 1) * (half_cells[highest + y] * half_cells[highest + z]);
  });
}

Eigen::ArrayXXd InitialAmplitudes::lasting_squares(const Spectrum& amplitudes) const {
  return (amplitudes.abs2() * lifetimes(form_.symbols(waves_), 0, domain_.axes.back().length())).colwise() *
         waves_.multiplicity();
}

bool InitialAmplitudes::refine(const Eigen::ArrayXd& allowed, double most_points) {
  while (!(change_ <= allowed).all()) {
    if (std::pow(2.0 * points_, waves_.dimension()) > most_points) return false;
    const Waves coarse_waves = waves_;
    const Spectrum coarse = std::move(amplitudes_);
    points_ *= 2;
    sample();
    change_ = lasting_squares(amplitudes_ - waves_.taken_from(coarse_waves, coarse)).colwise().sum().sqrt().transpose();
  }
  return true;
}

}  // namespace pdetrial::spectral
