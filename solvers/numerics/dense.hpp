#pragma once

#include "problems/symbolic/program.hpp"

/// Dense linear algebra through BLAS and LAPACK, which pick their kernels at run time as Eigen's do not.
namespace pdetrial::numerics {

/// The lower triangle of A Aᵀ or, if `transposed`, of Aᵀ A.
void gram(const Matrix& a, bool transposed, Matrix& result);
/// Adds A Bᵀ to `sum`.
void add_times_transposed(const Eigen::Ref<const Matrix>& a, const Matrix& b, Matrix& sum);
/// A square matrix applied along one axis of an array, whose neighbours on that axis are `stride` apart.
Vector times_along(const Matrix& a, int stride, const Vector& array);

/// A x or Aᵀ x.
Vector times(const Matrix& a, bool transposed, const Vector& x);
/// The shortest x that minimises |A x - b|, leaving out directions in which A is zero to working precision.
/// Throws RunError where an entry is NaN.
Vector least_squares(Matrix a, const Vector& b);

class Cholesky {
 public:
  /// Factorises `lower + shift * I`, given its lower triangle. Returns false where that is not positive definite.
  [[nodiscard]] bool factorise(const Matrix& lower, double shift);
  [[nodiscard]] Vector solve(Vector right_side) const;

 private:
  Matrix factor_;
};

}  // namespace pdetrial::numerics
