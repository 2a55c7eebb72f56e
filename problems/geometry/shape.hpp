#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "problems/geometry/mesh.hpp"
#include "problems/geometry/quadrature.hpp"

namespace pdetrial::problems {

/// How much of a cell belongs to a shape.
enum class Overlap : std::uint8_t { none, part, whole };

/// Parallel pieces of lines, with the weights of a rule across them.
struct Chords {
  /// A row for each: the point at which it starts.
  Rule starts;
  Vector lengths;
};

/// Lines along an axis through a whole cell, at the points of `unit`, a rule on [0, 1], across it.
Chords chords_of(const Box& cell, int axis, const Rule& unit);

/// Independent points, drawn axis by axis.
Matrix uniform_in(const Box& box, Index count, Random& random);

struct Corner {
  Vector vertex;
  /// The angle by which the boundary turns left there. It is negative at a re-entrant corner.
  double turn;
};

/// A domain's part in space. A `side` is a number among the domain's sides, or `inside`. Points and cells may have a
/// further axis, time, which is ignored. To add a kind of domain is to implement this, and a `Surface` for its sides.
class Shape {
 public:
  static constexpr int inside = -1;

  explicit Shape(Box bounds) : bounds_(std::move(bounds)) {}
  virtual ~Shape() = default;

  [[nodiscard]] const Box& bounds() const { return bounds_; }
  [[nodiscard]] int dimension() const { return bounds_.dimension(); }
  /// Whether it fills its bounds. Ask this only to take a faster way, or one that needs a product of lines.
  [[nodiscard]] virtual bool is_box() const { return false; }

  /// For a point within the bounds. `slack` is as for `Domain::contains`.
  [[nodiscard]] virtual bool contains(const Vector& point, double slack) const = 0;

  /// Moves points that are uniform within the bounds, so that they are uniform inside or on a side.
  virtual void sample(int side, Eigen::Ref<Matrix> points, Random& random) const = 0;
  /// A side's part of `total` points on the whole boundary.
  [[nodiscard]] virtual int points_on(int side, double total) const = 0;

  /// With about `count` points along each direction. They are those of `line`, where the place is a product of lines.
  [[nodiscard]] virtual Rule rule(int side, int count, LineRule line) const = 0;

  [[nodiscard]] virtual Overlap overlap(const Box& cell) const = 0;
  /// As `chords_of`, through the part of a cell in space that lies inside.
  [[nodiscard]] virtual Chords chords(const Box& cell, int axis, const Rule& unit) const = 0;

  /// The length that the cells of a grid span along an axis.
  [[nodiscard]] virtual double grid_length(int axis) const = 0;
  /// Its boundary vertices lie on the sides, and match across periodic ones. Throws RunError where it cannot be made.
  [[nodiscard]] virtual Mesh mesh(const MeshPlan& plan) const = 0;

  /// The points that two sides share, if any. For some shapes, only one order of the two finds them.
  [[nodiscard]] virtual std::optional<Box> meeting_of(int one, int other) const = 0;
  /// Where two straight sides meet. A box lists none: its corners lie on every grid.
  [[nodiscard]] virtual std::vector<Corner> corners() const = 0;

  /// Points that tell it from any other shape with these bounds, for a problem's hash.
  [[nodiscard]] virtual std::vector<Vector> landmarks() const = 0;

 private:
  Box bounds_;
};

/// Its sides are the lower and the upper end of each axis in turn.
std::shared_ptr<const Shape> make_box_shape(Box bounds);

}  // namespace pdetrial::problems
