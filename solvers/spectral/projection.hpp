#pragma once

#include "solvers/spectral/semilinear.hpp"

namespace pdetrial::spectral {

/// The amplitudes of the initial data. They come from ever more points, since the data need not join smoothly across
/// the ends, and values at the solver's own points would then spoil even the longest waves.
class InitialAmplitudes {
 public:
  /// It starts from `least_points` along each axis. The problem and the form must outlive it.
  InitialAmplitudes(const problems::Problem& problem, const Semilinear& form, int least_points);

  /// Takes more points until the error, weighted by how long it lasts, is within `allowed`, by unknown. False where
  /// that takes more than `most_points`.
  bool refine(const Eigen::ArrayXd& allowed, double most_points);

  [[nodiscard]] const Waves& waves() const { return waves_; }
  [[nodiscard]] const Spectrum& amplitudes() const { return amplitudes_; }
  /// By wave and unknown: the squared amplitude, weighted by how long it lasts.
  [[nodiscard]] Eigen::ArrayXXd lasting_squares() const { return lasting_squares(amplitudes_); }

 private:
  void sample();
  [[nodiscard]] Eigen::ArrayXXd lasting_squares(const Spectrum& amplitudes) const;

  const problems::Domain& domain_;
  const Semilinear& form_;
  int points_;
  Waves waves_;
  Spectrum amplitudes_;
  /// By unknown, from the amplitudes that half as many points gave.
  Eigen::ArrayXd change_;
};

}  // namespace pdetrial::spectral
