#include "solvers/numerics/direct_solver.hpp"

#include <Eigen/CholmodSupport>
#include <Eigen/UmfPackSupport>
#include <new>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

namespace pdetrial::numerics {
namespace {

/// As SuiteSparse takes it, with indices that let the factors pass 2 GB.
template <class Scalar>
using Columns = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, long>;

/// UMFPACK's factors of matrices with one pattern.
template <class Scalar>
class Lu : private Eigen::UmfPackLU<Columns<Scalar>> {
 public:
  Lu() {
    this->umfpackControl()[UMFPACK_IRSTEP] = 0;  // Newton's method refines, with a more accurate residual
    // Nested dissection where minimum degree fills in too much.
    this->umfpackControl()[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
  }

  /// False where a pivot is zero.
  bool factorise(const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix) {
    matrix_ = matrix;
    if (!std::exchange(is_analysed_, true)) {
      this->analyzePattern(matrix_);
      require_no_error();
    }
    this->factorize(matrix_);
    require_no_error();
    return this->info() == Eigen::Success;
  }

  [[nodiscard]] Eigen::VectorX<Scalar> solution_for(const Eigen::VectorX<Scalar>& right_side) const {
    Eigen::VectorX<Scalar> solution = this->solve(right_side);
    require_no_error();
    return solution;
  }

 private:
  /// Eigen's class folds each of UMFPACK's statuses into a yes or no. A singular matrix is no error.
  void require_no_error() const {
    const auto status = static_cast<int>(this->m_umfpackInfo[UMFPACK_STATUS]);
    if (status == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
    if (status == UMFPACK_ERROR_ordering_failed)
      throw std::runtime_error("UMFPACK could not order the matrix, most likely because it ran out of memory");
    if (status < 0) throw std::runtime_error("UMFPACK failed with status " + std::to_string(status));
  }

  Columns<Scalar> matrix_;
  bool is_analysed_ = false;
};

void require_memory(const cholmod_common& cholmod) {
  if (cholmod.status == CHOLMOD_OUT_OF_MEMORY) throw std::bad_alloc();
}

}  // namespace

bool gives_its_value(const SparseMatrix& matrix, Index row) {
  double diagonal = 0;
  double rest = 0;
  for (SparseMatrix::InnerIterator entry(matrix, row); entry; ++entry) {
    double& sum = entry.col() == row ? diagonal : rest;
    sum += std::abs(entry.value());
  }
  return rest < 1e-13 * diagonal;
}

struct DirectSolver::Factors {
  bool first = true;
  bool symmetric = true;
  Lu<double> lu;
  Eigen::CholmodDecomposition<Columns<double>> cholesky;
  /// For Cholesky's factors: the rows' scales, and the entries that given values bring to the other rows.
  Vector row_scale;
  SparseMatrix from_given;
};

DirectSolver::DirectSolver() : factors_(std::make_unique<Factors>()) {
  factors_->cholesky.cholmod().print = 0;
  factors_->cholesky.cholmod().final_ll = 1;  // so that a matrix which is not definite is turned down
}

DirectSolver::~DirectSolver() = default;

bool DirectSolver::factorise_symmetric(const SparseMatrix& matrix) {
  const Vector diagonal = matrix.diagonal();
  Eigen::ArrayX<bool> given(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) given[row] = gives_its_value(matrix, row);
  factors_->row_scale = given.select(diagonal.cwiseInverse(), diagonal.cwiseSign());
  SparseMatrix free = factors_->row_scale.asDiagonal() * matrix;
  factors_->from_given = free;
  factors_->from_given.prune([&](Index row, Index column, double) { return !given[row] && given[column]; });
  free.prune([&](Index row, Index column, double) { return row == column || (!given[row] && !given[column]); });
  const Vector probe =
      given.select(0, Vector::LinSpaced(matrix.rows(), 0, static_cast<double>(matrix.rows())).array().square().sin());
  const Vector product = free * probe;
  if (!((product - free.transpose() * probe).norm() <= 1e-13 * product.norm())) return false;
  const Columns<double> columns = free.transpose();
  factors_->cholesky.analyzePattern(columns);
  require_memory(factors_->cholesky.cholmod());
  factors_->cholesky.factorize(columns);
  require_memory(factors_->cholesky.cholmod());
  return factors_->cholesky.info() == Eigen::Success;
}

bool DirectSolver::factorise(const SparseMatrix& matrix) {
  Factors& factors = *factors_;
  factors.symmetric = factors.symmetric && factorise_symmetric(matrix);
  if (!factors.symmetric && !factors.lu.factorise(matrix)) return false;
  factors.first = factors.first && !inverts(matrix);
  return !factors.first;
}

/// Rounding seldom leaves a singular matrix an exactly zero pivot. But refinement, which takes any vector to zero when
/// the factors invert the matrix, cannot remove a part in the null space.
bool DirectSolver::inverts(const SparseMatrix& matrix) const {
  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): any fixed vector serves
  Vector error = Vector::NullaryExpr(matrix.rows(), [&] { return std::generate_canonical<double, 32>(random); });
  for (int pass = 0; pass < 5; ++pass) {
    error -= solve(matrix * error);
    if (error.lpNorm<Eigen::Infinity>() < 1e-8) return true;
  }
  return false;
}

Vector DirectSolver::solve(const Vector& right_side) const {
  if (!factors_->symmetric) return factors_->lu.solution_for(right_side);
  const Vector scaled = factors_->row_scale.cwiseProduct(right_side);
  Vector solution = factors_->cholesky.solve(Vector(scaled - factors_->from_given * scaled));
  require_memory(factors_->cholesky.cholmod());
  return solution;
}

struct ComplexSolver::Factors : Lu<std::complex<double>> {};

ComplexSolver::ComplexSolver() : factors_(std::make_unique<Factors>()) {}

ComplexSolver::~ComplexSolver() = default;

bool ComplexSolver::factorise(const Eigen::SparseMatrix<std::complex<double>, Eigen::RowMajor>& matrix) {
  return factors_->factorise(matrix);
}

Eigen::VectorXcd ComplexSolver::solve(const Eigen::VectorXcd& right_side) const {
  return factors_->solution_for(right_side);
}

}  // namespace pdetrial::numerics
