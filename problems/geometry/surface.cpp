#include "problems/geometry/surface.hpp"

#include <nlohmann/json.hpp>
#include <numbers>

#include "problems/geometry/curves.hpp"

namespace pdetrial::problems {
namespace {

class EndOfAxis final : public Surface {
 public:
  EndOfAxis(Plane plane, double position) : plane_(plane), position_(position) {}

  [[nodiscard]] const Plane* plane() const override { return &plane_; }

  [[nodiscard]] std::vector<Expr> normal() const override {
    std::vector<Expr> normal(plane_.axis + 1);
    normal.back() = plane_.upper ? 1 : -1;
    return normal;
  }

  [[nodiscard]] std::map<Expr, Expr> projection() const override { return {{Expr::axis(plane_.axis), position_}}; }

  [[nodiscard]] Vector nearest_to(Vector point) const override {
    point[plane_.axis] = position_;
    return point;
  }

  [[nodiscard]] nlohmann::json describe() const override {
    return {{"shape", "plane"}, {"axis", plane_.axis}, {"upper", plane_.upper}};
  }

 private:
  Plane plane_;
  double position_;
};

nlohmann::json as_list(const Point2& point) { return {point.x(), point.y()}; }

/// A curve in the x-y plane. Its parameter is the share of its length.
class CurveSurface : public Surface {
 public:
  CurveSurface(const Curve& curve, std::vector<Expr> coordinates)
      : curve_(curve), chart_{.coordinates = std::move(coordinates), .map = {}, .measure = length_of(curve)} {
    chart_.map = [curve](Matrix& points) {
      for (auto point : points.rowwise()) point.head<2>() = point_on(curve, point[0]);
    };
  }

  [[nodiscard]] const Chart* chart() const override { return &chart_; }

  [[nodiscard]] Vector nearest_to(Vector point) const override {
    point.head<2>() = nearest_on(curve_, point.head<2>());
    return point;
  }

 private:
  Curve curve_;
  Chart chart_;
};

class StraightEdge final : public CurveSurface {
 public:
  explicit StraightEdge(const Segment& segment)
      : CurveSurface(segment, {coordinate(segment, 0), coordinate(segment, 1)}),
        segment_(segment),
        along_((segment.to - segment.from).normalized()) {}

  [[nodiscard]] std::vector<Expr> normal() const override { return {along_.y(), -along_.x()}; }

  [[nodiscard]] std::map<Expr, Expr> projection() const override {
    const Point2& from = segment_.from;
    const Expr distance = along_.x() * (Expr::axis(0) - from.x()) + along_.y() * (Expr::axis(1) - from.y());
    return {{Expr::axis(0), from.x() + along_.x() * distance}, {Expr::axis(1), from.y() + along_.y() * distance}};
  }

  [[nodiscard]] nlohmann::json describe() const override {
    return {{"shape", "segment"}, {"from", as_list(segment_.from)}, {"to", as_list(segment_.to)}};
  }

 private:
  static Expr coordinate(const Segment& segment, int axis) {
    return segment.from[axis] + (segment.to[axis] - segment.from[axis]) * Expr::axis(0);
  }

  Segment segment_;
  Point2 along_;
};

class RoundEdge final : public CurveSurface {
 public:
  explicit RoundEdge(const Circle& circle)
      : CurveSurface(circle, {coordinate(circle, 0), coordinate(circle, 1)}), circle_(circle) {}

  [[nodiscard]] bool is_curved() const override { return true; }

  [[nodiscard]] std::vector<Expr> normal() const override {
    const double sign = circle_.hole ? -1 : 1;
    return {sign * radial(0), sign * radial(1)};
  }

  [[nodiscard]] std::map<Expr, Expr> projection() const override {
    std::map<Expr, Expr> onto;
    for (const int axis : {0, 1}) onto[Expr::axis(axis)] = circle_.center[axis] + circle_.radius * radial(axis);
    return onto;
  }

  [[nodiscard]] nlohmann::json describe() const override {
    return {
        {"shape", "circle"}, {"center", as_list(circle_.center)}, {"radius", circle_.radius}, {"hole", circle_.hole}};
  }

 private:
  static Expr coordinate(const Circle& circle, int axis) {
    const Expr angle = 2 * std::numbers::pi * Expr::axis(0);
    return circle.center[axis] + circle.radius * Expr::apply(axis == 0 ? Op::cos : Op::sin, {angle});
  }

  /// A component of the unit vector from the centre towards the point (x, y).
  [[nodiscard]] Expr radial(int axis) const {
    const Expr dx = Expr::axis(0) - circle_.center.x();
    const Expr dy = Expr::axis(1) - circle_.center.y();
    return (axis == 0 ? dx : dy) / sqrt(dx * dx + dy * dy);
  }

  Circle circle_;
};

}  // namespace

std::shared_ptr<const Surface> make_surface(Plane plane, double position) {
  return std::make_shared<EndOfAxis>(plane, position);
}

std::shared_ptr<const Surface> make_surface(const Curve& curve) {
  if (const auto* segment = std::get_if<Segment>(&curve)) return std::make_shared<StraightEdge>(*segment);
  return std::make_shared<RoundEdge>(std::get<Circle>(curve));
}

}  // namespace pdetrial::problems
