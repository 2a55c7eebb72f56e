#include <algorithm>
#include <cmath>

#include "problems/geometry/curves.hpp"
#include "problems/geometry/slabs.hpp"
#include "problems/geometry/triangulation.hpp"

namespace pdetrial::problems {
namespace {

/// A disk, a polygon or a rectangle, less its holes.
class OutlinedShape final : public Shape {
 public:
  explicit OutlinedShape(Outline outline) : Shape(bounding_box(outline)), outline_(std::move(outline)) {}

  [[nodiscard]] bool contains(const Vector& point, double slack) const override {
    const Point2 at = point.head<2>();
    const double margin = std::abs(slack) * longer_width();
    const auto is_near = [&](const Curve& curve) { return (nearest_on(curve, at) - at).norm() <= margin; };
    return std::ranges::any_of(outline_, is_near) ? slack >= 0 : encloses(outline_, at);
  }

  void sample(int side, Eigen::Ref<Matrix> points, Random& random) const override {
    if (side != inside) {
      for (auto point : points.rowwise()) point = point_on(outline_[side], random.uniform());
      return;
    }
    for (Index filled = 0; filled < points.rows();) {
      const Matrix drawn = uniform_in(bounds(), points.rows() - filled, random);
      for (const auto& point : drawn.rowwise()) {
        if (contains(point, 0)) points.row(filled++) = point;
      }
    }
  }

  /// By length, but a short side still gets a few.
  [[nodiscard]] int points_on(int side, double total) const override {
    constexpr int fewest = 8;
    double perimeter = 0;
    for (const Curve& curve : outline_) perimeter += length_of(curve);
    return std::max(fewest, static_cast<int>(std::lround(length_of(outline_[side]) / perimeter * total)));
  }

  [[nodiscard]] Rule rule(int side, int count, LineRule line) const override {
    if (side == inside) return rule_inside(outline_, bounds().widths(), count);
    const Rule along = line(count, 0, 1);
    Rule rule{Matrix(count, 2), along.weights * length_of(outline_[side])};
    for (int i = 0; i < count; ++i) rule.points.row(i) = point_on(outline_[side], along.points(i));
    return rule;
  }

  [[nodiscard]] Overlap overlap(const Box& cell) const override {
    if (std::ranges::any_of(outline_, [&](const Curve& curve) { return enters(curve, cell); })) return Overlap::part;
    return encloses(outline_, cell.centre().head<2>()) ? Overlap::whole : Overlap::none;
  }

  [[nodiscard]] Chords chords(const Box& cell, int axis, const Rule& unit) const override {
    return chords_inside(outline_, cell, axis, unit);
  }

  /// Cells are square.
  [[nodiscard]] double grid_length(int /*axis*/) const override { return longer_width(); }

  [[nodiscard]] Mesh mesh(const MeshPlan& plan) const override { return triangulate(*this, outline_, plan); }

  [[nodiscard]] std::optional<Box> meeting_of(int one, int other) const override {
    const Point2 end = point_on(outline_[one], 1);
    if (one == other || end != point_on(outline_[other], 0)) return std::nullopt;
    return Box{end.array(), end.array()};
  }

  [[nodiscard]] std::vector<Corner> corners() const override {
    std::vector<Segment> segments;
    for (const Curve& curve : outline_) {
      if (const auto* segment = std::get_if<Segment>(&curve)) segments.push_back(*segment);
    }
    std::vector<Corner> corners;
    for (const auto& [from, vertex] : segments) {
      const Point2 in = vertex - from;
      const Point2 out = std::ranges::find(segments, vertex, &Segment::from)->to - vertex;
      corners.push_back({vertex, std::atan2(cross(in, out), in.dot(out))});
    }
    return corners;
  }

  [[nodiscard]] std::vector<Vector> landmarks() const override {
    std::vector<Vector> points;
    for (const Curve& curve : outline_) points.insert(points.end(), {point_on(curve, 0), point_on(curve, 0.5)});
    return points;
  }

 private:
  [[nodiscard]] double longer_width() const { return bounds().widths().maxCoeff(); }

  Outline outline_;
};

}  // namespace

std::shared_ptr<const Shape> make_outlined_shape(Outline outline) {
  return std::make_shared<OutlinedShape>(std::move(outline));
}

}  // namespace pdetrial::problems
