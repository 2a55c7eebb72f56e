#include <algorithm>
#include <cmath>
#include <numeric>

#include "problems/geometry/shape.hpp"

namespace pdetrial::problems {
namespace {

class BoxShape final : public Shape {
 public:
  using Shape::Shape;

  [[nodiscard]] bool is_box() const override { return true; }
  [[nodiscard]] bool contains(const Vector& /*point*/, double /*slack*/) const override { return true; }

  void sample(int side, Eigen::Ref<Matrix> points, Random& /*random*/) const override {
    if (side != inside) points.col(axis_of(side)).setConstant(position_of(side));
  }

  /// Every side gets the same, as on a grid. The end of an interval is one point.
  [[nodiscard]] int points_on(int /*side*/, double total) const override {
    return std::max(1, static_cast<int>(std::lround(0.5 / dimension() * total)));
  }

  [[nodiscard]] Rule rule(int side, int count, LineRule line) const override {
    std::vector<Rule> lines;
    for (int axis = 0; axis < dimension(); ++axis) {
      const bool is_fixed = side != inside && axis == axis_of(side);
      lines.push_back(is_fixed ? single_point(position_of(side))
                               : line(count, bounds().lower[axis], bounds().upper[axis]));
    }
    return product(lines);
  }

  [[nodiscard]] Overlap overlap(const Box& /*cell*/) const override { return Overlap::whole; }

  [[nodiscard]] Chords chords(const Box& cell, int axis, const Rule& unit) const override {
    return chords_of(cell, axis, unit);
  }

  [[nodiscard]] double grid_length(int axis) const override { return bounds().widths()[axis]; }

  /// Cuts each box between the lines into one simplex for each order in which the axes lead from its lowest corner to
  /// its highest.
  [[nodiscard]] Mesh mesh(const MeshPlan& plan) const override {
    std::vector<Rule> lines;
    std::vector<int> strides{1};
    for (int axis = 0; axis < dimension(); ++axis) {
      const std::vector<double>& line = plan.directions[axis].lines;
      lines.emplace_back(Vector::Map(line.data(), std::ssize(line)), Vector::Ones(std::ssize(line)));
      strides.push_back(strides.back() * static_cast<int>(line.size()));
    }
    Mesh mesh{.vertices = product(lines).points, .cells = {}, .identity = {}};
    std::vector<int> path(dimension());
    std::iota(path.begin(), path.end(), 0);
    for (int vertex = 0; vertex < strides.back(); ++vertex) {
      int& identity = mesh.identity.emplace_back(vertex);
      bool starts_a_box = true;
      for (int axis = 0; axis < dimension(); ++axis) {
        if (vertex % strides[axis + 1] < strides[axis + 1] - strides[axis]) continue;
        starts_a_box = false;
        if (plan.directions[axis].periodic) identity -= strides[axis + 1] - strides[axis];
      }
      for (bool more = starts_a_box; more; more = std::ranges::next_permutation(path).found) {
        Mesh::Cell& cell = mesh.cells.emplace_back(Mesh::Cell{vertex});
        for (int step = 0; step < dimension(); ++step) cell[step + 1] = cell[step] + strides[path[step]];
      }
    }
    return mesh;
  }

  [[nodiscard]] std::optional<Box> meeting_of(int one, int other) const override {
    if (axis_of(one) == axis_of(other)) return std::nullopt;
    return bounds()
        .with(axis_of(one), position_of(one), position_of(one))
        .with(axis_of(other), position_of(other), position_of(other));
  }

  [[nodiscard]] std::vector<Corner> corners() const override { return {}; }
  [[nodiscard]] std::vector<Vector> landmarks() const override { return {}; }

 private:
  static int axis_of(int side) { return side / 2; }

  [[nodiscard]] double position_of(int side) const {
    return side % 2 == 0 ? bounds().lower[axis_of(side)] : bounds().upper[axis_of(side)];
  }
};

}  // namespace

Chords chords_of(const Box& cell, int axis, const Rule& unit) {
  Rule starts = stretched(unit, cell.with(axis, cell.lower[axis], cell.lower[axis]));
  const Index count = starts.weights.size();
  return {std::move(starts), Vector::Constant(count, cell.widths()[axis])};
}

Matrix uniform_in(const Box& box, Index count, Random& random) {
  Matrix points(count, box.dimension());
  for (Index axis = 0; axis < points.cols(); ++axis) {
    for (double& coordinate : points.col(axis)) coordinate = random.uniform(box.lower[axis], box.upper[axis]);
  }
  return points;
}

std::shared_ptr<const Shape> make_box_shape(Box bounds) { return std::make_shared<BoxShape>(std::move(bounds)); }

}  // namespace pdetrial::problems
