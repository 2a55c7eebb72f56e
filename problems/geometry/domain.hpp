#pragma once

#include <memory>
#include <string>
#include <vector>

#include "problems/geometry/shape.hpp"
#include "problems/geometry/surface.hpp"
#include "problems/symbolic/program.hpp"

namespace pdetrial::problems {

struct Axis {
  std::string name;
  double lower = 0;
  double upper = 1;
  bool periodic = false;

  [[nodiscard]] double length() const { return upper - lower; }
};

/// A smooth piece of the boundary. Several may share a name, as the edges of a polygonal hole do.
struct Side {
  std::string name;
  std::shared_ptr<const Surface> surface;

  /// Null unless the side is an end of an axis, as every side of a box is.
  [[nodiscard]] const Plane* plane() const { return surface->plane(); }
};

/// A shape in space, with or without time.
struct Domain {
  /// Space first, then time. Those in space span the shape's bounds.
  std::vector<Axis> axes;
  /// Every side in space, periodic ones too, and then the initial time.
  std::vector<Side> sides;
  std::shared_ptr<const Shape> shape;

  [[nodiscard]] int dimension() const { return static_cast<int>(axes.size()); }
  [[nodiscard]] bool has_time() const { return axes.back().name == "t"; }
  [[nodiscard]] int space_dimension() const { return dimension() - (has_time() ? 1 : 0); }
  /// The index of time, which is that of no axis in a steady problem.
  [[nodiscard]] int time_axis() const { return space_dimension(); }
  [[nodiscard]] int sides_in_space() const { return static_cast<int>(sides.size()) - (has_time() ? 1 : 0); }
  [[nodiscard]] bool is_box() const { return shape->is_box(); }
  [[nodiscard]] bool is_initial(int side) const { return has_time() && side + 1 == std::ssize(sides); }
  [[nodiscard]] bool is_periodic(int side) const;
  /// The index of a plane among the sides.
  [[nodiscard]] int side_at(int axis, bool upper) const;
  [[nodiscard]] double position(const Plane& plane) const;
  /// Of all the axes.
  [[nodiscard]] Box bounds() const;

  /// The outward unit normal of a side by axis, as a function of position on it.
  [[nodiscard]] std::vector<Expr> normal(int side) const;
  /// `e` with each point replaced by the nearest on the side's plane, line or circle, so that it tells nothing about
  /// the inside.
  [[nodiscard]] Expr restricted(const Expr& e, int side) const;

  /// Whether a point lies inside or, to within `slack` times the domain's size, on the boundary. A negative slack
  /// leaves the boundary out.
  [[nodiscard]] bool contains(const Vector& point, double slack = 1e-9) const;
  /// Whether a point is within `slack` times the domain's size of a side.
  [[nodiscard]] bool is_on(int side, const Vector& point, double slack) const;

  /// Adds the axis t, and the side "initial", to a domain that has neither.
  void add_time(double lower, double upper);

  /// "x = 0.5, t = 1"
  [[nodiscard]] std::string describe(const Vector& point) const;
  /// "x in [0, 1], t in [0, 2]", after "a region within" unless it is a box.
  [[nodiscard]] std::string describe() const;
};

/// The slack for points that users give. Those are rounded, and another program's mesh cuts the corners of a curved
/// side.
inline constexpr double given_points_slack = 1e-3;

/// The rows of `points` for which `Domain::contains` holds with this slack.
std::vector<Index> rows_inside(const Domain& domain, const Matrix& points, double slack = 1e-9);

/// The first for which it does not.
std::optional<Index> first_row_outside(const Domain& domain, const Matrix& points, double slack);

}  // namespace pdetrial::problems
