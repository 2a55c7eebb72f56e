#include "solvers/numerics/sparse_solver.hpp"

#include <cmath>

namespace pdetrial::numerics {

bool SparseSolver::factorise(SparseMatrix matrix) {
  matrix_.swap(matrix);
  matrix_.makeCompressed();
  for (Index k = 0; k < matrix_.nonZeros(); ++k) matrix_.valuePtr()[k] *= scale_[matrix_.innerIndexPtr()[k]];
  failed_ = false;
  if (!matrix_.coeffs().allFinite()) return false;
  if (layout_ && multigrid_.build(matrix_, *layout_)) return true;
  layout_.reset();
  return direct_.factorise(matrix_);
}

Vector SparseSolver::solve(const Vector& right_side) {
  if (layout_ && right_side.allFinite()) {
    if (const auto solution = multigrid_.solve(right_side)) return scale_.cwiseProduct(*solution);
    layout_.reset();
    failed_ = !direct_.factorise(matrix_);
  }
  return failed_ || layout_ ? Vector::Constant(scale_.size(), NAN)
                            : Vector(scale_.cwiseProduct(direct_.solve(right_side)));
}

}  // namespace pdetrial::numerics
