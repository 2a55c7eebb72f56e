#pragma once

#include <memory>

#include "solvers/numerics/levels.hpp"
#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {

/// The solution of a classical method, between nodes and time levels too.
class NodalSolution final : public solvers::Solution {
 public:
  NodalSolution(std::shared_ptr<const Space> space, Levels levels);
  /// From `save`, given the space that its entry "space" describes.
  NodalSolution(std::shared_ptr<const Space> space, const solvers::Json& saved);

  [[nodiscard]] Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const override;
  [[nodiscard]] int max_order() const override { return space_->max_order(); }
  [[nodiscard]] int max_order_in_cells() const override { return space_->max_order_in_cells(); }
  [[nodiscard]] solvers::Json save() const override;

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] const Levels& levels() const { return levels_; }
  /// The degrees of freedom at a time, which a steady solution ignores.
  [[nodiscard]] Vector values_at(double time) const;

 private:
  /// The levels from which a time is interpolated.
  struct Window {
    int first = 0;
    int count = 1;
  };
  [[nodiscard]] Window window_at(double time) const;

  std::shared_ptr<const Space> space_;
  Levels levels_;
};

}  // namespace pdetrial::numerics
