#pragma once

#include <memory>

#include "solvers/numerics/discrete_system.hpp"

namespace pdetrial::numerics {

/// A sparse LU factorisation, for a sequence of matrices with one pattern.
class SparseSolver {
 public:
  /// `scale` is the typical size of each degree of freedom, so that pivoting does not depend on their units.
  explicit SparseSolver(Vector scale);
  ~SparseSolver();

  /// Returns false where the matrix is singular to working precision, or not finite.
  [[nodiscard]] bool factorise(SparseMatrix matrix);
  [[nodiscard]] Vector solve(const Vector& right_side) const;

 private:
  struct Factors;

  [[nodiscard]] bool inverts() const;

  Vector scale_;
  std::unique_ptr<Factors> factors_;
};

}  // namespace pdetrial::numerics
