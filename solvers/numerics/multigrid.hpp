#pragma once

#include <deque>
#include <optional>

#include "solvers/numerics/direct_solver.hpp"

namespace pdetrial::numerics {

/// BiCGSTAB with a multigrid V-cycle, for second-order equations on any nearly uniform set of nodes.
///
/// Coarse levels are Cartesian grids laid over the nodes, with multilinear interpolation and Galerkin matrices, so it
/// serves stencils and elements alike. Such interpolation holds the rigid motions of a solid too. An axis along which
/// the equation couples weakly is not coarsened.
class Multigrid {
 public:
  /// The factor by which one solve cuts the residual.
  static constexpr double accuracy = 1e-6;

  /// Returns false where the coarsest matrix is singular, or a diagonal entry zero. `matrix` must outlive the solves.
  [[nodiscard]] bool build(const SparseMatrix& matrix, const NodeLayout& layout);
  /// Nothing where the iteration does not converge, as on an indefinite or strongly convective problem.
  [[nodiscard]] std::optional<Vector> solve(const Vector& right_side) const;

 private:
  struct Level {
    /// Empty on the finest level.
    SparseMatrix matrix;
    SparseMatrix prolongation;
    SparseMatrix restriction;
    Vector inverse_diagonal;
    /// Of each unknown's rows.
    std::vector<Index> ends;
    mutable Vector residual;
    mutable Vector coarse_residual;
    mutable Vector coarse_correction;
  };

  [[nodiscard]] const SparseMatrix& matrix_of(std::size_t level) const {
    return level == 0 ? *finest_ : levels_[level].matrix;
  }
  void cycle(std::size_t level, const Vector& right_side, Vector& solution) const;

  const SparseMatrix* finest_ = nullptr;
  std::deque<Level> levels_;
  NodeLayout coarsest_layout_;
  std::optional<DirectSolver> coarsest_;
};

}  // namespace pdetrial::numerics
