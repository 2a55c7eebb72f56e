#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "problems/symbolic/box.hpp"

/// Rules on intervals and boxes. region.hpp has the one for a domain.
namespace pdetrial::problems {

/// Points with weights that sum to the measure of what they cover.
struct Rule {
  Matrix points;
  Vector weights;
};

/// Gauss-Legendre on an interval.
Rule gauss(int count, double lower = 0, double upper = 1);
/// Equally spaced points with both ends, and equal weights.
Rule uniform(int count, double lower = 0, double upper = 1);
/// The middles of equal cells.
Rule midpoints(int count, double lower = 0, double upper = 1);
/// One of these three.
using LineRule = Rule (*)(int count, double lower, double upper);

/// Every combination of the factors' points; the first factor varies fastest.
Rule product(const std::vector<Rule>& factors);

/// `unit`, a rule on [0, 1], on an interval; one point of weight 1 if that is flat.
Rule stretched(const Rule& unit, double lower, double upper);
/// The same along each axis of a box.
Rule stretched(const Rule& unit, const Box& box);

/// The points of all the rules, in their order.
Rule joined(const std::vector<Rule>& rules);

/// One point of weight 1.
Rule single_point(double position);

/// Points along each axis that give about `total` in this many dimensions.
int points_per_axis(double total, int dimension);

}  // namespace pdetrial::problems
