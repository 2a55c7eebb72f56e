#pragma once

#include "solvers/numerics/multigrid.hpp"

namespace pdetrial::numerics {

/// The degrees of freedom of a discrete system.
struct Dofs {
  /// The typical size of each, so that neither pivoting nor convergence depends on their units.
  Vector scale;
  NodeLayout layout;
};

/// Solves with a sequence of matrices of one pattern.
class SparseSolver {
 public:
  /// Multigrid is used for as long as it converges.
  enum class Way : std::uint8_t { direct, multigrid };

  /// `dofs` must outlive it.
  explicit SparseSolver(const Dofs& dofs, Way way = Way::direct) : dofs_(dofs), way_(way), direct_(dofs.layout) {}

  /// Returns false where the matrix is singular to working precision, or not finite.
  [[nodiscard]] bool factorise(SparseMatrix matrix);
  [[nodiscard]] Vector solve(const Vector& right_side);

  [[nodiscard]] const Vector& scale() const { return dofs_.scale; }
  /// About how many cost as much as a factorisation, where that is more than a few.
  [[nodiscard]] int solves_for_new_factors() const { return is_large(dofs_.layout) && !is_iterative() ? 12 : 0; }
  /// Whether solves are only accurate to `Multigrid::accuracy`.
  [[nodiscard]] bool is_iterative() const { return way_ == Way::multigrid; }
  /// From the next factorisation on, solves are direct.
  void stop_iterating() { way_ = Way::direct; }
  /// Whether the matrix turned out singular when multigrid gave up on it.
  [[nodiscard]] bool has_failed() const { return failed_; }

 private:
  const Dofs& dofs_;
  Way way_;
  SparseMatrix matrix_;
  Multigrid multigrid_;
  DirectSolver direct_;
  bool failed_ = false;
};

}  // namespace pdetrial::numerics
