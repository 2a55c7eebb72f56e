#pragma once

#include <array>

#include "solvers/numerics/search.hpp"

namespace pdetrial::numerics {

/// Solves that differ in one number, their fineness: the cells along an axis, for one.
struct Refinement {
  /// Solves at a fineness. The resolution has the control of the steps and a start, and needs its `grid`. The outcome's
  /// `estimates`, if any, are the errors that the solve knows of by itself.
  std::function<solvers::Outcome(double fineness, Resolution resolution)> solve;
  /// A fineness is a multiple of `unit`, from `first` to `last`.
  double first;
  double last;
  double unit = 1;
  /// The fineness from which a solve sees all of the data.
  double needed = 0;
  /// The error is never trusted to fall faster than this power of the fineness.
  double order;
  /// Whether a difference far below what that order predicts is to be expected, as of a spectral method.
  bool may_fall_faster = false;
  /// The factor from one solve to the next while the order is not yet known, and the range in which it then lies.
  double growth = 2;
  double least_growth = 1.3;
  double most_growth = 3;
};

/// Refines until the estimated error is within the search's tolerance. The estimate is the sum of the differences still
/// to come, at the order that the last three solves show.
solvers::Outcome refine(Search& search, const Refinement& refinement);

/// The same, for a solver that meets a tolerance for its local errors by itself. How far those grow, only a second
/// solve can show.
solvers::Outcome refine_tolerance(Search& search,
                                  const std::function<solvers::Outcome(double local_tolerance, Resolution)>& solve);

/// The order at which errors fall, from the differences between three solves of rising fineness. It is at most
/// `highest`, and zero where they do not fall.
double order_shown_by(const std::array<double, 3>& fineness, double first_difference, double second_difference,
                      double highest);

}  // namespace pdetrial::numerics
