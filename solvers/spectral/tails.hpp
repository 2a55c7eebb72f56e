#pragma once

#include <array>
#include <vector>

#include "solvers/spectral/waves.hpp"

namespace pdetrial::spectral {

/// How much of a sum of squares over waves lies beyond each number of periods along each axis.
class Tails {
 public:
  Tails(const Waves& waves, const Eigen::ArrayXd& squares);

  /// The root of the part beyond `highest`, along the axis for which that is largest.
  [[nodiscard]] double beyond(const Counts& highest) const;
  /// Along each axis, the least highest wave that leaves at most `root` beyond it.
  [[nodiscard]] Counts cut_off_at(double root) const;

 private:
  std::array<std::vector<double>, 3> beyond_;
};

/// Sums over the waves that have each number of periods along an axis, of either sign.
Eigen::ArrayXd summed_by_periods(const Waves& waves, const Eigen::ArrayXd& values, int axis);

/// For each wave of each unknown, about the share of the time span for which an error in it would last, counted from
/// the start. Short waves of the initial data that diffusion soon removes hardly count in the norm over time.
Eigen::ArrayXXd lifetimes(const Spectrum& symbols, double elapsed, double span);

}  // namespace pdetrial::spectral
