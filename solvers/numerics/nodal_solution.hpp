#pragma once

#include <memory>

#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {

/// Nodal values at equally spaced times, or at none.
struct Levels {
  std::vector<double> times;
  /// A column for each time; one column for a steady problem.
  Matrix values;
  /// The order of the scheme that made them, which interpolation between them exceeds.
  int order = 2;
};

/// The solution of a classical method, between nodes and time levels too.
class NodalSolution final : public solvers::Solution {
 public:
  NodalSolution(std::shared_ptr<const Space> space, Levels levels);
  /// From `save`, given the space that its entry "space" describes.
  NodalSolution(std::shared_ptr<const Space> space, const solvers::Json& saved);

  [[nodiscard]] Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const override;
  [[nodiscard]] int max_order() const override { return space_->max_order(); }
  [[nodiscard]] solvers::Json save() const override;

 private:
  std::shared_ptr<const Space> space_;
  Levels levels_;
};

}  // namespace pdetrial::numerics
