#include <Eigen/UmfPackSupport>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "solvers/numerics/lu.hpp"

namespace pdetrial::numerics {
namespace {

/// With indices that let the factors pass 2 GB.
template <class Scalar>
using Columns = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, long>;

template <class Scalar>
class UmfpackLu final : public Lu<Scalar>, private Eigen::UmfPackLU<Columns<Scalar>> {
 public:
  UmfpackLu() {
    this->umfpackControl()[UMFPACK_IRSTEP] = 0;  // Newton's method refines, with a more accurate residual
    // Nested dissection where minimum degree fills in too much.
    this->umfpackControl()[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
  }

  bool factorise(const SparseRows<Scalar>& matrix) override {
    matrix_ = matrix;
    if (!std::exchange(is_analysed_, true)) {
      this->analyzePattern(matrix_);
      require_no_error();
    }
    this->factorize(matrix_);
    require_no_error();
    return this->info() == Eigen::Success;
  }

  [[nodiscard]] Eigen::VectorX<Scalar> solve(const Eigen::VectorX<Scalar>& right_side) override {
    Eigen::VectorX<Scalar> solution = Eigen::UmfPackLU<Columns<Scalar>>::solve(right_side);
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

}  // namespace

template <class Scalar>
std::unique_ptr<Lu<Scalar>> make_umfpack_lu() {
  return std::make_unique<UmfpackLu<Scalar>>();
}

template std::unique_ptr<Lu<double>> make_umfpack_lu();
template std::unique_ptr<Lu<std::complex<double>>> make_umfpack_lu();

}  // namespace pdetrial::numerics
