#include "solvers/neural/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::neural {
namespace {

using Eigen::placeholders::all;
using problems::Domain;

bool is_curve(const Request& request) {
  return request.side != Request::inside && !request.domain.is_box() && !request.domain.is_initial(request.side);
}

/// Sets the coordinate that a plane fixes.
void onto_plane(const Request& request, Matrix& points) {
  if (request.side == Request::inside) return;
  const problems::Plane& plane = *request.domain.sides[request.side].plane();
  points.col(plane.axis).setConstant(request.domain.position(plane));
}

Matrix in_bounding_box(const Domain& domain, Index count, Random& random) {
  Matrix points(count, domain.dimension());
  for (Index axis = 0; axis < points.cols(); ++axis) {
    for (double& coordinate : points.col(axis))
      coordinate = random.uniform(domain.axes[axis].lower, domain.axes[axis].upper);
  }
  return points;
}

/// Points along each axis of a grid over the bounding box that has about the requested number inside the domain.
int grid_for(const Request& request) {
  const Domain& domain = request.domain;
  if (domain.is_box()) return request.per_axis();
  const double longer = std::max(domain.axes[0].length(), domain.axes[1].length());
  const double share =
      interior_rule(domain, 4).weights.sum() / (longer * longer * (domain.has_time() ? domain.axes[2].length() : 1));
  return problems::points_per_axis(request.count / share,
                                   domain.dimension() - (request.side == Request::inside ? 0 : 1));
}

}  // namespace

int Request::per_axis() const {
  return problems::points_per_axis(count, domain.dimension() - (side == inside ? 0 : 1));
}

Rule equally_weighted(Matrix points) {
  const Index count = points.rows();
  return {std::move(points), Vector::Ones(count)};
}

Rule random_points(const Request& request) {
  const Domain& domain = request.domain;
  Matrix points = in_bounding_box(domain, request.count, request.random);
  if (is_curve(request)) {
    const problems::Curve curve = domain.outline()[request.side];
    for (Index row = 0; row < points.rows(); ++row)
      points.row(row).head<2>() = point_on(curve, request.random.uniform());
    return equally_weighted(std::move(points));
  }
  for (Index filled = 0; !domain.is_box() && filled < points.rows();) {
    const Matrix drawn = in_bounding_box(domain, points.rows() - filled, request.random);
    for (const Index row : rows_inside(domain, drawn, 0)) points.row(filled++) = drawn.row(row);
  }
  onto_plane(request, points);
  return equally_weighted(std::move(points));
}

Rule grid_points(const Request& request) {
  const Domain& domain = request.domain;
  if (request.side == Request::inside) return equally_weighted(grid_nodes(domain, grid_for(request)));
  if (domain.is_box() || is_curve(request))
    return equally_weighted(side_rule(domain, request.side, request.per_axis(), problems::uniform).points);
  const Matrix nodes = grid_nodes(domain, grid_for(request));
  return equally_weighted(nodes.topRows((nodes.rightCols(1).array() == domain.axes.back().lower).count()));
}

Rule split_grid_points(const Request& request) {
  Rule rule = grid_points(request);
  if (request.side != Request::inside) return rule;
  // The last time level is interior, and so is one of two periodic sides.
  Domain open = request.domain;
  for (problems::Axis& axis : open.axes) {
    if (axis.periodic || axis.name == "t") axis.upper += axis.length();
  }
  return equally_weighted(rule.points(rows_inside(open, rule.points, -1e-9), all));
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

Rule gauss_points(const Request& request) {
  if (request.side == Request::inside) return interior_rule(request.domain, request.per_axis());
  return side_rule(request.domain, request.side, request.per_axis());
}

}  // namespace pdetrial::neural
