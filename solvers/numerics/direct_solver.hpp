#pragma once

#include <memory>

#include "solvers/numerics/node_layout.hpp"

namespace pdetrial::numerics {

/// Whether a row has nothing but rounding beside its diagonal entry, as that of a given value has.
bool gives_its_value(const SparseMatrix& matrix, Index row);

/// Sparse factors for a sequence of matrices with one pattern: Cholesky's where the matrix is symmetric and definite
/// once given values are taken out, and otherwise LU.
class DirectSolver {
 public:
  /// `layout` may be empty, and must outlive it.
  explicit DirectSolver(const NodeLayout& layout);
  ~DirectSolver();

  /// Returns false where the matrix is singular to working precision.
  [[nodiscard]] bool factorise(const SparseMatrix& matrix);
  [[nodiscard]] Vector solve(const Vector& right_side) const;

 private:
  struct Factors;

  [[nodiscard]] bool factorise_symmetric(const SparseMatrix& matrix);
  [[nodiscard]] bool inverts(const SparseMatrix& matrix) const;

  const NodeLayout& layout_;
  std::unique_ptr<Factors> factors_;
};

}  // namespace pdetrial::numerics
