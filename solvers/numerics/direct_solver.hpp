#pragma once

#include <Eigen/SparseCore>
#include <complex>
#include <memory>

#include "problems/symbolic/program.hpp"

namespace pdetrial::numerics {

using SparseMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Whether a row has nothing but rounding beside its diagonal entry, as that of a given value has.
bool gives_its_value(const SparseMatrix& matrix, Index row);

/// Sparse factors for a sequence of matrices with one pattern: Cholesky's where the matrix is symmetric and definite
/// once given values are taken out, and otherwise LU.
class DirectSolver {
 public:
  DirectSolver();
  ~DirectSolver();

  /// Returns false where the matrix is singular to working precision.
  [[nodiscard]] bool factorise(const SparseMatrix& matrix);
  [[nodiscard]] Vector solve(const Vector& right_side) const;

 private:
  struct Factors;

  [[nodiscard]] bool factorise_symmetric(const SparseMatrix& matrix);
  [[nodiscard]] bool inverts(const SparseMatrix& matrix) const;

  std::unique_ptr<Factors> factors_;
};

/// LU factors for a sequence of complex matrices with one pattern.
class ComplexSolver {
 public:
  ComplexSolver();
  ~ComplexSolver();

  /// Returns false where a pivot is zero.
  [[nodiscard]] bool factorise(const Eigen::SparseMatrix<std::complex<double>, Eigen::RowMajor>& matrix);
  [[nodiscard]] Eigen::VectorXcd solve(const Eigen::VectorXcd& right_side) const;

 private:
  struct Factors;

  std::unique_ptr<Factors> factors_;
};

}  // namespace pdetrial::numerics
