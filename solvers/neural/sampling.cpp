#include "solvers/neural/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "problems/geometry/region.hpp"

namespace pdetrial::neural {
namespace {

using Eigen::placeholders::all;
using problems::Domain;
using problems::Region;

/// Points along each axis of a grid over the bounds that has about the requested number inside the domain.
int grid_for(const Request& request) {
  const Domain& domain = request.domain;
  if (domain.is_box()) return request.per_axis();
  double share = rule(Region(domain), {.per_axis = 4}).weights.sum();
  for (int axis = 0; axis < domain.dimension(); ++axis) share /= grid_spacing(domain, axis, 2);
  return problems::points_per_axis(request.count / share, request.region().dimension());
}

}  // namespace

int Request::per_axis() const { return problems::points_per_axis(count, region().dimension()); }

Rule equally_weighted(Matrix points) {
  const Index count = points.rows();
  return {std::move(points), Vector::Ones(count)};
}

Rule random_points(const Request& request) {
  return equally_weighted(sample(request.region(), request.count, request.random));
}

Rule grid_points(const Request& request) {
  const Domain& domain = request.domain;
  if (request.side == Request::inside) return equally_weighted(grid_nodes(domain, grid_for(request)));
  if (domain.is_box() || !domain.is_initial(request.side))
    return equally_weighted(rule(request.region(), {.per_axis = request.per_axis(), .line = problems::uniform}).points);
  const Matrix nodes = grid_nodes(domain, grid_for(request));
  return equally_weighted(nodes.topRows((nodes.rightCols(1).array() == domain.axes.back().lower).count()));
}

Rule split_grid_points(const Request& request) {
  Rule grid = grid_points(request);
  if (request.side != Request::inside) return grid;
  // The last time level is interior, and so is the upper of two periodic sides.
  const Domain& domain = request.domain;
  std::vector<Index> rows;
  for (Index row = 0; row < grid.points.rows(); ++row) {
    Vector point = grid.points.row(row);
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      const problems::Axis& range = domain.axes[axis];
      if ((range.periodic || axis == domain.time_axis()) && point[axis] == range.upper)
        point[axis] -= 1e-6 * range.length();
    }
    if (domain.contains(point, -1e-9)) rows.push_back(row);
  }
  return equally_weighted(grid.points(rows, all));
}

Rule jittered_grid_points(const Request& request) {
  Rule rule = grid_points(request);
  if (request.side != Request::inside) return rule;
  const Domain& domain = request.domain;
  Matrix moved = rule.points;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const problems::Axis& range = domain.axes[axis];
    const double reach = std::sqrt(3.0) / 4 * grid_spacing(domain, axis, grid_for(request));
    for (double& coordinate : moved.col(axis)) {
      coordinate += request.random.uniform(-reach, reach);
      coordinate =
          std::min(std::max(coordinate, 2 * range.lower - coordinate), 2 * range.upper - coordinate);  // reflects
    }
  }
  if (domain.is_box()) return equally_weighted(std::move(moved));
  for (const Index row : rows_inside(domain, moved)) rule.points.row(row) = moved.row(row);
  return rule;
}

Rule gauss_points(const Request& request) { return rule(request.region(), {.per_axis = request.per_axis()}); }

}  // namespace pdetrial::neural
