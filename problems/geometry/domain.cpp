#include "problems/geometry/domain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

bool is_within(const Axis& axis, double least, double greatest, double slack) {
  const double margin = slack * axis.length();
  return least >= axis.lower - margin && greatest <= axis.upper + margin;
}

}  // namespace

bool Domain::is_periodic(int side) const {
  const Plane* plane = sides[side].plane();
  return plane != nullptr && axes[plane->axis].periodic;
}

int Domain::side_at(int axis, bool upper) const {
  const auto matches = [&](const Side& side) {
    return side.plane() != nullptr && side.plane()->axis == axis && side.plane()->upper == upper;
  };
  return static_cast<int>(std::ranges::find_if(sides, matches) - sides.begin());
}

double Domain::position(const Plane& plane) const {
  return plane.upper ? axes[plane.axis].upper : axes[plane.axis].lower;
}

Box Domain::bounds() const {
  Box box{ByAxis(dimension()), ByAxis(dimension())};
  for (int axis = 0; axis < dimension(); ++axis) {
    box.lower[axis] = axes[axis].lower;
    box.upper[axis] = axes[axis].upper;
  }
  return box;
}

std::vector<Expr> Domain::normal(int side) const {
  std::vector<Expr> normal = sides[side].surface->normal();
  normal.resize(axes.size());
  return normal;
}

Expr Domain::restricted(const Expr& e, int side) const { return substitute(e, sides[side].surface->projection()); }

bool Domain::contains(const Vector& point, double slack) const {
  for (int axis = 0; axis < point.size(); ++axis) {
    if (!is_within(axes[axis], point[axis], point[axis], slack)) return false;
  }
  return shape->contains(point, slack);
}

bool Domain::is_on(int side, const Vector& point, double slack) const {
  const Vector gap = sides[side].surface->nearest_to(point) - point;
  return (gap.array() / bounds().widths().head(point.size())).matrix().norm() <= slack;
}

void Domain::add_time(double lower, double upper) {
  sides.push_back({.name = "initial", .surface = make_surface({.axis = dimension(), .upper = false}, lower)});
  axes.push_back({.name = "t", .lower = lower, .upper = upper});
}

std::string Domain::describe(const Vector& point) const {
  std::string text;
  for (int i = 0; i < point.size(); ++i)
    text += fmt::format("{}{} = {:.4g}", i > 0 ? ", " : "", axes[i].name, point[i]);
  return text;
}

std::string Domain::describe() const {
  std::vector<std::string> ranges;
  for (const Axis& axis : axes) ranges.push_back(fmt::format("{} in [{:g}, {:g}]", axis.name, axis.lower, axis.upper));
  return fmt::format("{}{}", is_box() ? "" : "a region within ", fmt::join(ranges, ", "));
}

std::vector<Index> rows_inside(const Domain& domain, const Matrix& points, double slack) {
  std::vector<Index> rows;
  Vector point(points.cols());
  for (Index row = 0; row < points.rows(); ++row) {
    point = points.row(row);
    if (domain.contains(point, slack)) rows.push_back(row);
  }
  return rows;
}

std::optional<Index> first_row_outside(const Domain& domain, const Matrix& points, double slack) {
  bool is_in_a_box = domain.is_box() && points.rows() > 0 && points.allFinite();
  for (Index axis = 0; axis < points.cols() && is_in_a_box; ++axis)
    is_in_a_box = is_within(domain.axes[axis], points.col(axis).minCoeff(), points.col(axis).maxCoeff(), slack);
  if (is_in_a_box) return std::nullopt;
  Vector point(points.cols());
  for (Index row = 0; row < points.rows(); ++row) {
    point = points.row(row);
    if (!domain.contains(point, slack)) return row;
  }
  return std::nullopt;
}

}  // namespace pdetrial::problems
