#include "problems/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "problems/calculus.hpp"

namespace pdetrial::problems {
namespace {

/// The unit vector from the circle's centre towards the point (x, y).
std::array<Expr, 2> radial(const Circle& circle) {
  const Expr dx = Expr::axis(0) - circle.center.x();
  const Expr dy = Expr::axis(1) - circle.center.y();
  const Expr distance = sqrt(dx * dx + dy * dy);
  return {dx / distance, dy / distance};
}

}  // namespace

bool Domain::is_box() const { return std::ranges::all_of(sides, &Side::plane); }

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

std::vector<Expr> Domain::normal(int side) const {
  std::vector<Expr> result(axes.size());
  const auto& shape = sides[side].shape;
  if (const auto* plane = std::get_if<Plane>(&shape)) {
    result[plane->axis] = plane->upper ? 1 : -1;
  } else if (const auto* segment = std::get_if<Segment>(&shape)) {
    const Point2 along = (segment->to - segment->from).normalized();
    result[0] = along.y();
    result[1] = -along.x();
  } else {
    const auto& circle = std::get<Circle>(shape);
    for (const int i : {0, 1}) result[i] = (circle.hole ? -1 : 1) * radial(circle)[i];
  }
  return result;
}

Expr Domain::restricted(const Expr& e, int side) const {
  const auto& shape = sides[side].shape;
  if (const auto* plane = std::get_if<Plane>(&shape))
    return substitute(e, {{Expr::axis(plane->axis), position(*plane)}});
  std::map<Expr, Expr> onto;
  if (const auto* segment = std::get_if<Segment>(&shape)) {
    const Point2& from = segment->from;
    const Point2 along = (segment->to - from).normalized();
    const Expr distance = along.x() * (Expr::axis(0) - from.x()) + along.y() * (Expr::axis(1) - from.y());
    for (const int i : {0, 1}) onto[Expr::axis(i)] = from[i] + along[i] * distance;
  } else {
    const auto& circle = std::get<Circle>(shape);
    for (const int i : {0, 1}) onto[Expr::axis(i)] = circle.center[i] + circle.radius * radial(circle)[i];
  }
  return substitute(e, onto);
}

std::vector<Curve> Domain::outline() const {
  std::vector<Curve> curves;
  for (const Side& side : sides) {
    if (const auto* segment = std::get_if<Segment>(&side.shape)) {
      curves.emplace_back(*segment);
    } else if (const auto* circle = std::get_if<Circle>(&side.shape)) {
      curves.emplace_back(*circle);
    } else if (const Plane& plane = *side.plane(); plane.axis < 2) {
      const int other = 1 - plane.axis;
      Segment edge{.from = Point2::Constant(position(plane)), .to = Point2::Constant(position(plane))};
      edge.from[other] = axes[other].lower;
      edge.to[other] = axes[other].upper;
      if (plane.upper == (plane.axis == 1)) std::swap(edge.from, edge.to);
      curves.emplace_back(edge);
    }
  }
  return curves;
}

bool Domain::contains(const Vector& point, double slack) const {
  for (int i = 0; i < point.size(); ++i) {
    const double margin = slack * axes[i].length();
    if (!(point[i] >= axes[i].lower - margin && point[i] <= axes[i].upper + margin)) return false;
  }
  if (is_box()) return true;
  const Point2 at = point.head<2>();
  const std::vector<Curve> curves = outline();
  const double margin = slack * std::max(axes[0].length(), axes[1].length());
  const auto is_near = [&](const Curve& curve) { return (nearest_on(curve, at) - at).norm() <= std::abs(margin); };
  if (std::ranges::any_of(curves, is_near)) return slack >= 0;
  return std::ranges::count_if(crossings(curves, at.x()), [&](double y) { return y < at.y(); }) % 2 == 1;
}

std::string Domain::describe(const Vector& point) const {
  std::string text;
  for (int i = 0; i < point.size(); ++i)
    text += fmt::format("{}{} = {:.4g}", i > 0 ? ", " : "", axes[i].name, point[i]);
  return text;
}

double length_of(const Curve& curve) {
  if (const auto* segment = std::get_if<Segment>(&curve)) return (segment->to - segment->from).norm();
  return 2 * std::numbers::pi * std::get<Circle>(curve).radius;
}

Point2 point_on(const Curve& curve, double fraction) {
  if (const auto* segment = std::get_if<Segment>(&curve)) {
    return fraction == 1 ? segment->to : Point2(segment->from + fraction * (segment->to - segment->from));
  }
  const auto& circle = std::get<Circle>(curve);
  const double angle = fraction == 1 ? 0 : 2 * std::numbers::pi * fraction;
  return circle.center + circle.radius * Point2(std::cos(angle), std::sin(angle));
}

Point2 nearest_on(const Curve& curve, const Point2& point) {
  if (const auto* segment = std::get_if<Segment>(&curve)) {
    const Point2 along = segment->to - segment->from;
    return point_on(curve, std::clamp((point - segment->from).dot(along) / along.squaredNorm(), 0.0, 1.0));
  }
  const auto& circle = std::get<Circle>(curve);
  if (point == circle.center) return point_on(curve, 0);
  return circle.center + circle.radius * (point - circle.center).normalized();
}

std::vector<Corner> corners_of(const std::vector<Curve>& curves) {
  std::vector<Segment> segments;
  for (const Curve& curve : curves) {
    if (const auto* segment = std::get_if<Segment>(&curve)) segments.push_back(*segment);
  }
  std::vector<Corner> corners;
  for (const auto& [from, vertex] : segments) {
    const Point2 in = vertex - from;
    const Point2 out = std::ranges::find(segments, vertex, &Segment::from)->to - vertex;
    corners.push_back({vertex, std::atan2(in.x() * out.y() - in.y() * out.x(), in.dot(out))});
  }
  return corners;
}

std::vector<double> crossings(const std::vector<Curve>& curves, double x) {
  std::vector<double> ys;
  for (const Curve& curve : curves) {
    if (const auto* segment = std::get_if<Segment>(&curve)) {
      const auto& [from, to] = *segment;
      if ((from.x() <= x) != (to.x() <= x))
        ys.push_back(std::lerp(from.y(), to.y(), (x - from.x()) / (to.x() - from.x())));
    } else if (const auto& circle = std::get<Circle>(curve); std::abs(x - circle.center.x()) < circle.radius) {
      const double half_chord = std::sqrt(std::pow(circle.radius, 2) - std::pow(x - circle.center.x(), 2));
      ys.insert(ys.end(), {circle.center.y() - half_chord, circle.center.y() + half_chord});
    }
  }
  std::ranges::sort(ys);
  return ys;
}

}  // namespace pdetrial::problems
