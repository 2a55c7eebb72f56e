#pragma once

#include <variant>
#include <vector>

#include "problems/geometry/shape.hpp"
#include "problems/geometry/surface.hpp"

/// Segments and circles in the x-y plane, and the shapes that they outline.
namespace pdetrial::problems {

using Point2 = Eigen::Vector2d;

/// An edge with the domain on its left.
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

/// Closed curves that do not meet.
using Outline = std::vector<Curve>;

inline double cross(const Point2& a, const Point2& b) { return a.x() * b.y() - a.y() * b.x(); }

double length_of(const Curve& curve);
/// The point at a fraction of the curve's length.
Point2 point_on(const Curve& curve, double fraction);
Point2 nearest_on(const Curve& curve, const Point2& point);
bool touch(const Curve& a, const Curve& b);

/// The rising values of y at which the vertical line through x meets the curves. The inside lies between each pair.
std::vector<double> crossings(const Outline& curves, double x);

/// On the outline itself, either answer may come.
bool encloses(const Outline& outline, const Point2& point);

/// Whether a hole lies inside an outline, and neither touches nor holds any part of it.
bool fits_inside(const Outline& hole, const Outline& outline);

Box bounding_box(const Outline& outline);

/// The left, right, bottom and top edges.
Outline outline_of(const Box& rectangle);

std::shared_ptr<const Surface> make_surface(const Curve& curve);

/// Its sides are the curves, in their order.
std::shared_ptr<const Shape> make_outlined_shape(Outline outline);

}  // namespace pdetrial::problems
