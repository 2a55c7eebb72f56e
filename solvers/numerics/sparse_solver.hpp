#pragma once

#include "solvers/numerics/multigrid.hpp"

namespace pdetrial::numerics {

/// Solves with a sequence of matrices of one pattern: by multigrid for as long as that converges, if it is given a
/// layout, and otherwise directly.
class SparseSolver {
 public:
  /// `scale` is the typical size of each degree of freedom, so that pivoting does not depend on their units.
  SparseSolver(Vector scale, std::optional<NodeLayout> layout) : scale_(std::move(scale)), layout_(std::move(layout)) {}

  /// Returns false where the matrix is singular to working precision, or not finite.
  [[nodiscard]] bool factorise(SparseMatrix matrix);
  [[nodiscard]] Vector solve(const Vector& right_side);

  /// Whether solves are only accurate to `Multigrid::accuracy`.
  [[nodiscard]] bool is_iterative() const { return layout_.has_value(); }
  /// From the next factorisation on, solves are direct.
  void stop_iterating() { layout_.reset(); }
  /// Whether the matrix turned out singular when multigrid gave up on it.
  [[nodiscard]] bool has_failed() const { return failed_; }

 private:
  Vector scale_;
  std::optional<NodeLayout> layout_;
  SparseMatrix matrix_;
  Multigrid multigrid_;
  DirectSolver direct_;
  bool failed_ = false;
};

}  // namespace pdetrial::numerics
