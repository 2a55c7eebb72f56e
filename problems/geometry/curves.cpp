#include "problems/geometry/curves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pdetrial::problems {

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

bool touch(const Curve& a, const Curve& b) {
  const auto* segment = std::get_if<Segment>(&a);
  if (const auto* circle = std::get_if<Circle>(&b)) {
    const auto distance = [&](const Point2& point) { return (point - circle->center).norm(); };
    const double farthest = segment != nullptr ? std::max(distance(segment->from), distance(segment->to))
                                               : distance(std::get<Circle>(a).center) + std::get<Circle>(a).radius;
    return distance(nearest_on(a, circle->center)) <= circle->radius && circle->radius <= farthest;
  }
  if (segment == nullptr) return touch(b, a);
  const auto straddles = [](const Segment& line, const Segment& other) {
    return cross(line.to - line.from, other.from - line.from) * cross(line.to - line.from, other.to - line.from) < 0;
  };
  const auto ends_on = [](const Segment& line, const Segment& other) {
    const auto is_on = [&](const Point2& end) {
      return (nearest_on(line, end) - end).norm() <= 1e-12 * length_of(line);
    };
    return is_on(other.from) || is_on(other.to);
  };
  const auto& other = std::get<Segment>(b);
  return (straddles(*segment, other) && straddles(other, *segment)) || ends_on(*segment, other) ||
         ends_on(other, *segment);
}

std::vector<double> crossings(const Outline& curves, double x) {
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

bool encloses(const Outline& outline, const Point2& point) {
  return std::ranges::count_if(crossings(outline, point.x()), [&](double y) { return y < point.y(); }) % 2 == 1;
}

bool fits_inside(const Outline& hole, const Outline& outline) {
  const auto is_in_the_way = [&](const Curve& curve) {
    return encloses(hole, point_on(curve, 0)) ||
           std::ranges::any_of(hole, [&](const Curve& own) { return touch(curve, own); });
  };
  return encloses(outline, point_on(hole[0], 0)) && std::ranges::none_of(outline, is_in_the_way);
}

Box bounding_box(const Outline& outline) {
  Box box{ByAxis::Constant(2, HUGE_VAL), ByAxis::Constant(2, -HUGE_VAL)};
  for (const Curve& curve : outline) {
    for (const double fraction : {0.0, 0.25, 0.5, 0.75}) {
      box.lower = box.lower.min(point_on(curve, fraction).array());
      box.upper = box.upper.max(point_on(curve, fraction).array());
    }
  }
  return box;
}

Outline outline_of(const Box& rectangle) {
  const Point2 lower_left = rectangle.lower.head<2>();
  const Point2 upper_right = rectangle.upper.head<2>();
  const Point2 upper_left(lower_left.x(), upper_right.y());
  const Point2 lower_right(upper_right.x(), lower_left.y());
  return {Segment{upper_left, lower_left}, Segment{lower_right, upper_right}, Segment{lower_left, lower_right},
          Segment{upper_right, upper_left}};
}

}  // namespace pdetrial::problems
