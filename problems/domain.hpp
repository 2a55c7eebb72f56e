#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "problems/program.hpp"

namespace pdetrial::problems {

using Point2 = Eigen::Vector2d;

struct Axis {
  std::string name;
  double lower = 0;
  double upper = 1;
  bool periodic = false;

  [[nodiscard]] double length() const { return upper - lower; }
};

/// One end of an axis: a face of a box, or the initial time.
struct Plane {
  int axis;
  bool upper;
};

/// An edge in the x-y plane, with the domain on its left.
struct Segment {
  Point2 from;
  Point2 to;
};

struct Circle {
  Point2 center;
  double radius;
  bool hole;
};

using Curve = std::variant<Segment, Circle>;

/// A smooth piece of the boundary. Several may share a name, as the edges of a polygonal hole do.
struct Side {
  std::string name;
  std::variant<Plane, Segment, Circle> shape;

  [[nodiscard]] const Plane* plane() const { return std::get_if<Plane>(&shape); }
};

/// A box, or a region of the x-y plane inside one, with or without time.
struct Domain {
  /// Space first, then time. For a region, x and y span its bounding box.
  std::vector<Axis> axes;
  /// Every side in space, periodic ones too, and then the initial time.
  std::vector<Side> sides;

  [[nodiscard]] int dimension() const { return static_cast<int>(axes.size()); }
  [[nodiscard]] bool has_time() const { return axes.back().name == "t"; }
  [[nodiscard]] int space_dimension() const { return dimension() - (has_time() ? 1 : 0); }
  /// The index of time, which is that of no axis in a steady problem.
  [[nodiscard]] int time_axis() const { return space_dimension(); }
  [[nodiscard]] bool is_box() const;
  [[nodiscard]] bool is_initial(int side) const { return has_time() && side + 1 == std::ssize(sides); }
  [[nodiscard]] bool is_periodic(int side) const;
  /// The index of a plane among the sides.
  [[nodiscard]] int side_at(int axis, bool upper) const;
  [[nodiscard]] double position(const Plane& plane) const;

  /// The outward unit normal of a side by axis, as a function of position on it.
  [[nodiscard]] std::vector<Expr> normal(int side) const;
  /// `e` with each point replaced by the nearest on the side's plane, line or circle, so that it tells nothing about
  /// the inside.
  [[nodiscard]] Expr restricted(const Expr& e, int side) const;

  /// The sides in space of a domain with two space axes, as curves.
  [[nodiscard]] std::vector<Curve> outline() const;
  /// Whether a point lies inside or, to within `slack` times the domain's size, on the boundary.
  [[nodiscard]] bool contains(const Vector& point, double slack = 1e-9) const;
  /// "x = 0.5, t = 1"
  [[nodiscard]] std::string describe(const Vector& point) const;
};

double length_of(const Curve& curve);
/// The point at a fraction of the curve's length.
Point2 point_on(const Curve& curve, double fraction);
Point2 nearest_on(const Curve& curve, const Point2& point);
struct Corner {
  Point2 vertex;
  /// The angle by which the outline turns left there. It is negative at a re-entrant corner.
  double turn;
};
/// Where one segment ends and the next begins.
std::vector<Corner> corners_of(const std::vector<Curve>& curves);
/// The rising values of y at which the vertical line through x meets the curves. The inside lies between each pair.
std::vector<double> crossings(const std::vector<Curve>& curves, double x);

}  // namespace pdetrial::problems
