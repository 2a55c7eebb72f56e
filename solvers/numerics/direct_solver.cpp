#include "solvers/numerics/direct_solver.hpp"

#include <Eigen/CholmodSupport>
#include <new>
#include <optional>
#include <random>

#include "solvers/numerics/lu.hpp"
#include "solvers/numerics/supernodal_solver.hpp"

namespace pdetrial::numerics {
namespace {

/// As SuiteSparse takes it, with indices that let the factors pass 2 GB.
using Columns = Eigen::SparseMatrix<double, Eigen::ColMajor, long>;

struct Cholmod : Eigen::CholmodDecomposition<Columns> {
  [[nodiscard]] const cholmod_factor& factor() const { return *m_cholmodFactor; }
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
  std::unique_ptr<Lu<double>> lu;
  Cholmod cholesky;
  std::optional<SupernodalSolver> supernodal;
  /// For Cholesky's factors: the rows' scales, and the entries that given values bring to the other rows.
  Vector row_scale;
  SparseMatrix from_given;
};

DirectSolver::DirectSolver(const NodeLayout& layout) : layout_(layout), factors_(std::make_unique<Factors>()) {
  factors_->cholesky.cholmod().print = 0;
  factors_->cholesky.cholmod().final_ll = 1;  // so that a matrix which is not definite is turned down
}

DirectSolver::~DirectSolver() = default;

bool DirectSolver::factorise_symmetric(const SparseMatrix& matrix) {
  const Vector diagonal = matrix.diagonal();
  if ((diagonal.array() == 0).any()) return false;
  Eigen::ArrayX<bool> given(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) given[row] = gives_its_value(matrix, row);
  factors_->row_scale = given.select(diagonal.cwiseInverse(), diagonal.cwiseSign());
  const Vector probe =
      given.select(0, Vector::LinSpaced(matrix.rows(), 0, static_cast<double>(matrix.rows())).array().square().sin());
  const Vector product = given.select(0, factors_->row_scale.cwiseProduct(matrix * probe));
  const Vector transposed = given.select(0, matrix.transpose() * factors_->row_scale.cwiseProduct(probe));
  if (!((product - transposed).norm() <= 1e-13 * product.norm())) return false;

  SparseMatrix free = factors_->row_scale.asDiagonal() * matrix;
  factors_->from_given = free;
  factors_->from_given.prune([&](Index row, Index column, double) { return !given[row] && given[column]; });
  factors_->from_given.data().squeeze();
  free.prune([&](Index row, Index column, double) {
    return row == column || (row < column && !given[row] && !given[column]);
  });
  const Columns columns = free.transpose();
  factors_->supernodal.reset();
  factors_->cholesky.analyzePattern(columns);
  require_memory(factors_->cholesky.cholmod());
  factors_->cholesky.factorize(columns);
  require_memory(factors_->cholesky.cholmod());
  if (factors_->cholesky.info() != Eigen::Success) return false;
  const cholmod_factor& factor = factors_->cholesky.factor();
  if (factor.is_super != 0) factors_->supernodal.emplace(factor);
  return true;
}

bool DirectSolver::factorise(const SparseMatrix& matrix) {
  Factors& factors = *factors_;
  factors.symmetric = factors.symmetric && factorise_symmetric(matrix);
  if (!factors.symmetric) {
    if (!factors.lu) factors.lu = make_lu<double>(layout_);
    if (!factors.lu->factorise(matrix)) return false;
  }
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
  if (!factors_->symmetric) return factors_->lu->solve(right_side);
  const Vector scaled = factors_->row_scale.cwiseProduct(right_side);
  const Vector reduced = scaled - factors_->from_given * scaled;
  if (factors_->supernodal) return factors_->supernodal->solve(reduced);
  Vector solution = factors_->cholesky.solve(reduced);
  require_memory(factors_->cholesky.cholmod());
  return solution;
}

}  // namespace pdetrial::numerics
