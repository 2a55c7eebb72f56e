#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {

/// Weights on consecutive nodes of a line. On a periodic line they may run past either end.
struct Stencil {
  int first = 0;
  std::vector<double> weights;
};

using problems::Trace;

/// One axis of a grid. A place on it is counted in half cells: place 2i is node i, and place 2i + 1 the middle of the
/// cell after it.
class Line {
 public:
  /// `positions` rise, and include both ends.
  Line(std::vector<double> positions, bool periodic) : positions_(std::move(positions)), periodic_(periodic) {}
  virtual ~Line() = default;

  [[nodiscard]] bool periodic() const { return periodic_; }
  [[nodiscard]] const std::vector<double>& positions() const { return positions_; }
  [[nodiscard]] int cells() const { return static_cast<int>(positions_.size()) - 1; }
  /// A periodic line has no node at its upper end.
  [[nodiscard]] int nodes() const { return cells() + (periodic_ ? 0 : 1); }
  [[nodiscard]] int wrapped(int node) const { return periodic_ ? (node % cells() + cells()) % cells() : node; }
  [[nodiscard]] double position(int place) const;

  /// Whether the equations switch pieces at a place.
  [[nodiscard]] virtual bool is_interface(int /*place*/) const { return false; }
  /// A derivative at a place, to at least this order of accuracy.
  [[nodiscard]] virtual Stencil stencil(int place, int order, int accuracy, Trace trace) const = 0;
  /// Where the stencils only approximate a derivative, the matrix that gives it at all nodes.
  [[nodiscard]] virtual const Matrix* dense_derivative(int /*order*/) const { return nullptr; }
  /// A derivative anywhere. Its nodes do not depend on the order.
  virtual void interpolate(double at, int order, Stencil& result) const = 0;
  [[nodiscard]] virtual solvers::Json save() const = 0;

 private:
  std::vector<double> positions_;
  bool periodic_;
};

/// Nodal values on the product of some lines. The first axis varies fastest.
class Grid final : public Space {
 public:
  using Lines = std::vector<std::shared_ptr<const Line>>;

  Grid(Lines lines, int unknowns, int max_order);
  static std::shared_ptr<Grid> load(const solvers::Json& saved,
                                    const std::function<Lines::value_type(const solvers::Json&)>& load_line);

  [[nodiscard]] int dimension() const { return static_cast<int>(lines_.size()); }
  [[nodiscard]] const Line& line(int axis) const { return *lines_[axis]; }
  /// The step in a node's number for one step along an axis.
  [[nodiscard]] int stride(int axis) const { return strides_[axis]; }
  [[nodiscard]] int index_along(int node, int axis) const { return node / stride(axis) % line(axis).nodes(); }

  [[nodiscard]] int unknowns() const override { return unknowns_; }
  [[nodiscard]] const Matrix& nodes(int /*unknown*/) const override { return nodes_; }
  [[nodiscard]] int max_order() const override { return max_order_; }
  void weights_at(const Vector& point, int unknown, const std::vector<Derivative>& derivatives,
                  LocalWeights& result) const override;
  /// By matrix products, where every line interpolates from all of its nodes.
  [[nodiscard]] std::optional<Vector> values_at_once(const Matrix& points, const Eigen::Ref<const Vector>& dofs,
                                                     int unknown, const Derivative& derivative) const override;
  [[nodiscard]] problems::Rule rule() const override;
  /// The factor of that rule along an axis.
  [[nodiscard]] problems::Rule rule_along(int axis) const;
  [[nodiscard]] std::shared_ptr<const Space> of_first_unknowns(int count) const override {
    return std::make_shared<Grid>(lines_, count, max_order_);
  }
  [[nodiscard]] solvers::Json save() const override;

 private:
  Lines lines_;
  std::vector<int> strides_{1};
  int unknowns_;
  int max_order_;
  Matrix nodes_;
};

}  // namespace pdetrial::numerics
