#pragma once

#include <optional>
#include <vector>

#include "problems/geometry/quadrature.hpp"
#include "solvers/solution.hpp"

namespace pdetrial::numerics {

using problems::Derivative;
using problems::Expr;

/// How derivatives at one point follow from a few degrees of freedom.
struct LocalWeights {
  std::vector<int> dofs;
  /// A row for each of `dofs` and a column for each derivative.
  Matrix weights;
};

/// Functions of space given by their values at nodes. Degrees of freedom are numbered one unknown after another.
class Space {
 public:
  virtual ~Space() = default;

  [[nodiscard]] virtual int unknowns() const = 0;
  [[nodiscard]] virtual const Matrix& nodes(int unknown) const = 0;
  /// As a `Solution` has them.
  [[nodiscard]] virtual int max_order() const = 0;
  [[nodiscard]] virtual int max_order_in_cells() const { return max_order(); }
  virtual void weights_at(const Vector& point, int unknown, const std::vector<Derivative>& derivatives,
                          LocalWeights& result) const = 0;
  /// A derivative of an unknown at many points, where that is much faster than by `weights_at`.
  [[nodiscard]] virtual std::optional<Vector> values_at_once(const Matrix& /*points*/,
                                                             const Eigen::Ref<const Vector>& /*dofs*/, int /*unknown*/,
                                                             const Derivative& /*derivative*/) const {
    return std::nullopt;
  }
  /// A quadrature with a few points in each cell.
  [[nodiscard]] virtual problems::Rule rule() const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Space> of_first_unknowns(int count) const = 0;
  [[nodiscard]] virtual solvers::Json save() const = 0;

  [[nodiscard]] int count(int unknown) const { return static_cast<int>(nodes(unknown).rows()); }
  [[nodiscard]] int first_dof(int unknown) const {
    return unknown == 0 ? 0 : first_dof(unknown - 1) + count(unknown - 1);
  }
  [[nodiscard]] int size() const { return first_dof(unknowns()); }
};

/// A jet's derivative, split into its part in space and its order in time.
struct SplitDerivative {
  Derivative space;
  int time;
};

inline SplitDerivative split(Derivative derivative, int time_axis) {
  const auto time = static_cast<int>(std::erase(derivative, time_axis));
  return {std::move(derivative), time};
}

}  // namespace pdetrial::numerics
