#include "solvers/numerics/sparse_solver.hpp"

#include <Eigen/UmfPackSupport>
#include <new>
#include <random>
#include <utility>

namespace pdetrial::numerics {

struct SparseSolver::Factors {
  SparseMatrix matrix;
  Eigen::UmfPackLU<SparseMatrix> lu;
  bool analysed = false;
};

SparseSolver::SparseSolver(Vector scale) : scale_(std::move(scale)), factors_(std::make_unique<Factors>()) {
  auto& control = factors_->lu.umfpackControl();
  control[UMFPACK_IRSTEP] = 0;                           // Newton's method refines, with a more accurate residual
  control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;  // nested dissection where minimum degree fills in too much
}

SparseSolver::~SparseSolver() = default;

bool SparseSolver::factorise(SparseMatrix matrix) {
  auto& [scaled, lu, analysed] = *factors_;
  scaled.swap(matrix);
  for (Index column = 0; column < scaled.cols(); ++column) scaled.col(column) *= scale_[column];
  if (!scaled.coeffs().allFinite()) return false;
  const bool first = !std::exchange(analysed, true);
  if (first) lu.analyzePattern(scaled);
  lu.factorize(scaled);
  if (lu.umfpackFactorizeReturncode() == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  return lu.info() == Eigen::Success && (!first || inverts());
}

/// Rounding seldom leaves a singular matrix an exactly zero pivot. But refinement, which takes any vector to zero when
/// the factors invert the matrix, cannot remove a part in the null space.
bool SparseSolver::inverts() const {
  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): any fixed vector serves
  Vector error = Vector::NullaryExpr(scale_.size(), [&] { return std::generate_canonical<double, 32>(random); });
  for (int pass = 0; pass < 4; ++pass) {
    error -= factors_->lu.solve(Vector(factors_->matrix * error)).eval();
    if (error.lpNorm<Eigen::Infinity>() < 1e-8) return true;
  }
  return false;
}

Vector SparseSolver::solve(const Vector& right_side) const {
  return scale_.cwiseProduct(factors_->lu.solve(right_side).eval());
}

}  // namespace pdetrial::numerics
