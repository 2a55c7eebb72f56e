#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/matrix.hpp"
#include "problems/problem.hpp"
#include "solvers/monitor.hpp"

namespace pdetrial::numerics {

/// How well steps of a method's own choosing must follow the solution.
struct StepControl {
  /// For the error of each step, or panel of steps, relative to each unknown's size.
  double tolerance = 0;
  /// By unknown, the root mean square over the domain, as far as it is known.
  Vector sizes{};
  /// That may be stored over all levels.
  double most_values = 1.2e8;

  /// The root mean square error allowed in an unknown, whose own was `first` at the start and has been at most `peak`
  /// since. A solution that starts small is followed more closely there, since its errors may grow with it.
  [[nodiscard]] double allowed(int unknown, double first, double peak) const {
    const double size = sizes[unknown];
    const bool is_a_seed = first > 1e-14 * size && first < 1e-3 * size;
    const double least = is_a_seed ? first : 1e-3 * size;
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::max(is_a_seed ? first : size, peak);
    return tolerance * std::clamp(peak, least, size) + rounding;
  }

  /// As a share of the time span, for errors that fall at this order. With it a tighter tolerance always takes shorter
  /// steps, so that two solves show even the errors that are too small to notice when they are made.
  [[nodiscard]] double longest_step(int order) const { return std::pow(tolerance, 1.0 / order); }
};

/// A time that no step may pass, so that none misses a switch or a pulse of the data.
struct Stop {
  double time;
  /// Whether data jump or have a kink there.
  bool is_joint;
};
/// The last is the final time.
std::vector<Stop> stops_of(const problems::Problem& problem);

/// Where data switch at the end of a step, this time still sees what came before.
inline double just_before(double end, double step) {
  return end - 4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(end), step);
}

/// Throws RunError once `max_seconds` is spent, since a classical method cannot stop early.
void require_time(const solvers::Monitor& monitor);

/// The longest step, of at most about `wanted`, that goes into `span` a whole number of times.
inline double fitted_step(double wanted, double span) { return span / std::ceil(span / wanted * (1 - 1e-6)); }

}  // namespace pdetrial::numerics
