#pragma once

#include <array>

#include "problems/geometry/domain.hpp"
#include "solvers/numerics/fft_plan.hpp"

namespace pdetrial::spectral {

/// Complex amplitudes: a row for each wave, and a column for each unknown.
using Spectrum = Eigen::ArrayXXcd;
/// A number for each of x, y and z.
using Counts = Eigen::Array3i;

/// The waves on a periodic box, up to a highest number of periods along each axis. The functions are real, so waves
/// with a negative number along x are left out.
class Waves {
 public:
  /// `domain` must outlive it. The entries of `highest` beyond its axes are ignored.
  Waves(const problems::Domain& domain, const Counts& highest);

  [[nodiscard]] const problems::Domain& domain() const { return *domain_; }
  [[nodiscard]] int dimension() const { return domain_->space_dimension(); }
  [[nodiscard]] const Counts& highest() const { return highest_; }
  [[nodiscard]] Index count() const { return Index{highest_[0] + 1} * (2 * highest_[1] + 1) * (2 * highest_[2] + 1); }

  /// Calls `use(row, along_y, along_z)` for each run of waves that starts with none along x and rises to the highest.
  template <class Use>
  void for_each_run(const Use& use) const {
    for (int z = -highest_[2]; z <= highest_[2]; ++z) {
      for (int y = -highest_[1]; y <= highest_[1]; ++y) use(row_of(y, z), y, z);
    }
  }

  /// Each wave's number of periods along an axis.
  [[nodiscard]] Eigen::ArrayXd periods(int axis) const;
  /// What a derivative in space multiplies each amplitude by.
  [[nodiscard]] Eigen::ArrayXcd symbol(const problems::Derivative& derivative) const;
  /// Each wave's part of a function's mean square, for each unit of its squared amplitude.
  [[nodiscard]] const Eigen::ArrayXd& multiplicity() const { return multiplicity_; }
  /// Of each column.
  [[nodiscard]] Eigen::ArrayXd rms(const Spectrum& spectrum) const;

  /// A spectrum on other waves, cut off or filled up with zeros.
  [[nodiscard]] Spectrum taken_from(const Waves& other, const Spectrum& spectrum) const;

 private:
  [[nodiscard]] Index row_of(int y, int z) const {
    return Index{highest_[0] + 1} * (y + highest_[1] + (2 * highest_[1] + 1) * (z + highest_[2]));
  }

  const problems::Domain* domain_;
  Counts highest_;
  Eigen::ArrayXd multiplicity_;
};

/// The least even number from `least` up for which FFTs are fast.
int fast_size(int least);

/// Between amplitudes and values at even points. The first lies at the lower corner, and x varies fastest.
class Transform {
 public:
  /// Each count is even, and more than twice the highest of any waves that it is used with.
  Transform(const problems::Domain& domain, const Counts& counts);

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] Index size() const { return counts_.cast<Index>().prod(); }
  /// Each moved by `shift` times the spacing.
  [[nodiscard]] Matrix points(double shift = 0) const;

  /// Of `amplitudes` times `factors`, if there are any.
  void to_values(const Waves& waves, const std::complex<double>* amplitudes, const Eigen::ArrayXcd& factors,
                 double* values);
  void to_amplitudes(const Waves& waves, const double* values, std::complex<double>* amplitudes);

 private:
  [[nodiscard]] Index place_of(int y, int z) const;

  const problems::Domain* domain_;
  Counts counts_;
  Eigen::ArrayXcd buffer_;
  numerics::FftPlan forward_;
  numerics::FftPlan backward_;
};

}  // namespace pdetrial::spectral
