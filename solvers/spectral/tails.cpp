#include "solvers/spectral/tails.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::spectral {

Tails::Tails(const Waves& waves, const Eigen::ArrayXd& squares) {
  for (int axis = 0; axis < 3; ++axis) {
    const Eigen::ArrayXd sums = summed_by_periods(waves, squares, axis);
    beyond_[axis].resize(sums.size());
    for (Index k = sums.size() - 1; k > 0; --k) beyond_[axis][k - 1] = beyond_[axis][k] + sums[k];
  }
}

double Tails::beyond(const Counts& highest) const {
  return std::sqrt(std::max({beyond_[0][highest[0]], beyond_[1][highest[1]], beyond_[2][highest[2]]}));
}

Counts Tails::cut_off_at(double root) const {
  Counts highest;
  for (int axis = 0; axis < 3; ++axis)
    highest[axis] =
        static_cast<int>(std::ranges::count_if(beyond_[axis], [&](double square) { return square > root * root; }));
  return highest;
}

Eigen::ArrayXd summed_by_periods(const Waves& waves, const Eigen::ArrayXd& values, int axis) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(waves.highest()[axis] + 1);
  waves.for_each_run([&](Index row, int y, int z) {
    const auto run = values.segment(row, waves.highest()[0] + 1);
    if (axis == 0) {
      sums += run;
    } else {
      sums[std::abs(axis == 1 ? y : z)] += run.sum();
    }
  });
  return sums;
}

Eigen::ArrayXXd lifetimes(const Spectrum& symbols, double elapsed, double span) {
  // An error that is made anew all the time lasts as long as the run, and so the share rises to 1 early on.
  constexpr double margin = 16;
  return (margin * (elapsed + 0.5 / (-symbols.real()).max(1 / span)) / span).min(1);
}

}  // namespace pdetrial::spectral
