#include "solvers/numerics/sparse_solver.hpp"

#include <cmath>

namespace pdetrial::numerics {

bool SparseSolver::factorise(SparseMatrix matrix) {
  matrix_.swap(matrix);
  matrix_.makeCompressed();
  for (Index k = 0; k < matrix_.nonZeros(); ++k) matrix_.valuePtr()[k] *= scale()[matrix_.innerIndexPtr()[k]];
  failed_ = false;
  if (!matrix_.coeffs().allFinite()) return false;
  if (is_iterative() && multigrid_.build(matrix_, dofs_.layout)) return true;
  stop_iterating();
  return direct_.factorise(matrix_);
}

Vector SparseSolver::solve(const Vector& right_side) {
  if (is_iterative() && right_side.allFinite()) {
    if (const auto solution = multigrid_.solve(right_side)) return scale().cwiseProduct(*solution);
    stop_iterating();
    failed_ = !direct_.factorise(matrix_);
  }
  return failed_ || is_iterative() ? Vector::Constant(scale().size(), NAN)
                                   : Vector(scale().cwiseProduct(direct_.solve(right_side)));
}

}  // namespace pdetrial::numerics
