#include "solvers/numerics/dense.hpp"

#include <cblas.h>
#include <omp.h>

#include <algorithm>
#include <complex>
#include <vector>

#include "solvers/method.hpp"

#define LAPACK_COMPLEX_CPP
#include <lapacke.h>

namespace pdetrial::numerics {
namespace {

int rows(const Matrix& a) { return static_cast<int>(a.rows()); }
int columns(const Matrix& a) { return static_cast<int>(a.cols()); }

}  // namespace

void gram(const Matrix& a, bool transposed, Matrix& result) {
  const int size = transposed ? columns(a) : rows(a);
  const Index depth = transposed ? a.rows() : a.cols();
  // Each thread sums its own share of the products. At these sizes that is well ahead of the library's threading.
  std::vector<Matrix> shares(size < 2000 ? omp_get_max_threads() : 1);
  shares[0].swap(result);
#pragma omp parallel for schedule(static) if (shares.size() > 1)
  for (Index thread = 0; thread < std::ssize(shares); ++thread) {
    const Index first = depth * thread / std::ssize(shares);
    const auto count = static_cast<int>(depth * (thread + 1) / std::ssize(shares) - first);
    shares[thread].resize(size, size);
    cblas_dsyrk(CblasColMajor, CblasLower, transposed ? CblasTrans : CblasNoTrans, size, count, 1,
                a.data() + first * (transposed ? 1 : a.rows()), rows(a), 0, shares[thread].data(), size);
  }
  result.swap(shares[0]);
  for (std::size_t thread = 1; thread < shares.size(); ++thread)
    result.triangularView<Eigen::Lower>() += shares[thread];
}

void add_times_transposed(const Eigen::Ref<const Matrix>& a, const Matrix& b, Matrix& sum) {
  const auto rows = static_cast<int>(a.rows());
  const auto columns = static_cast<int>(b.rows());
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, rows, columns, static_cast<int>(a.cols()), 1, a.data(),
              static_cast<int>(a.outerStride()), b.data(), columns, 1, sum.data(), rows);
}

Vector times_along(const Matrix& a, int stride, const Vector& array) {
  const int size = rows(a);
  Vector result(array.size());
  if (stride == 1) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, static_cast<int>(array.size() / size), size, 1,
                a.data(), size, array.data(), size, 0, result.data(), size);
    return result;
  }
  for (Index first = 0; first < array.size(); first += Index{stride} * size) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, stride, size, size, 1, &array[first], stride, a.data(), size,
                0, &result[first], stride);
  }
  return result;
}

Vector times(const Matrix& a, bool transposed, const Vector& x) {
  Vector y(transposed ? a.cols() : a.rows());
  cblas_dgemv(CblasColMajor, transposed ? CblasTrans : CblasNoTrans, rows(a), columns(a), 1, a.data(), rows(a),
              x.data(), 1, 0, y.data(), 1);
  return y;
}

Vector least_squares(Matrix a, const Vector& b) {
  Vector x = Vector::Zero(std::max(a.rows(), a.cols()));
  x.head(b.size()) = b;
  std::vector<int> pivots(a.cols());
  int rank = 0;
  const int status = LAPACKE_dgelsy(LAPACK_COL_MAJOR, rows(a), columns(a), 1, a.data(), rows(a), x.data(),
                                    static_cast<int>(x.size()), pivots.data(), 1e-15, &rank);
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  // The sizes are right, so any other status is LAPACKE's check for NaN.
  if (status != 0) throw solvers::RunError(solvers::Status::diverged, "a least-squares system is not finite");
  return x.head(a.cols());
}

bool Cholesky::factorise(const Matrix& lower, double shift) {
  factor_.resizeLike(lower);
  factor_.triangularView<Eigen::Lower>() = lower;
  factor_.diagonal().array() += shift;
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', rows(factor_), factor_.data(), rows(factor_)) == 0;
}

Vector Cholesky::solve(Vector right_side) const {
  for (const CBLAS_TRANSPOSE transpose : {CblasNoTrans, CblasTrans}) {
    cblas_dtrsv(CblasColMajor, CblasLower, transpose, CblasNonUnit, rows(factor_), factor_.data(), rows(factor_),
                right_side.data(), 1);
  }
  return right_side;
}

}  // namespace pdetrial::numerics
