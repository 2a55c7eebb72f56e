#pragma once

#include <vector>

#include "problems/domain.hpp"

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
/// Every combination of the factors' points; the first factor varies fastest.
Rule product(const std::vector<Rule>& factors);

/// A Gauss rule over the domain, with about `count` points along each axis.
Rule interior_rule(const Domain& domain, int count);

/// A rule over one side: the product of `line(count, lower, upper)` along each direction within it.
using LineRule = Rule (*)(int, double, double);
Rule side_rule(const Domain& domain, int side, int count, LineRule line = gauss);

/// The nodes of the grid with `count` points along each axis that lie in the domain. On a region, x and y share the
/// spacing of the longer side of the bounding box.
Matrix grid_nodes(const Domain& domain, int count);
/// That grid's spacing along an axis.
double grid_spacing(const Domain& domain, int axis, int count);

/// The rows of `points` for which `Domain::contains` holds with this slack. A negative one leaves out the boundary.
std::vector<Index> rows_inside(const Domain& domain, const Matrix& points, double slack = 1e-9);

/// Points along each axis that give about `total` in this many dimensions.
int points_per_axis(double total, int dimension);

}  // namespace pdetrial::problems
