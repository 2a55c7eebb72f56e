#pragma once

#include <complex>
#include <memory>

#include "solvers/numerics/node_layout.hpp"

namespace pdetrial::numerics {

/// LU factors for a sequence of real or complex sparse matrices with one pattern.
template <class Scalar>
class Lu {
 public:
  virtual ~Lu() = default;

  /// Returns false where a pivot is zero. Throws std::bad_alloc where the factors do not fit.
  [[nodiscard]] virtual bool factorise(const SparseRows<Scalar>& matrix) = 0;
  [[nodiscard]] virtual Eigen::VectorX<Scalar> solve(const Eigen::VectorX<Scalar>& right_side) = 0;
};

template <class Scalar>
std::unique_ptr<Lu<Scalar>> make_umfpack_lu();

/// It is loaded on first use, since it would slow the start of every command. This does so ahead.
void load_mumps();

/// `layout` must outlive it.
template <class Scalar>
std::unique_ptr<Lu<Scalar>> make_mumps_lu(const NodeLayout& layout);

/// MUMPS uses all cores, and keeps its order of elimination where a pressure leaves zeros on the diagonal. UMFPACK
/// costs less for each small block, and a line has no others.
template <class Scalar>
std::unique_ptr<Lu<Scalar>> make_lu(const NodeLayout& layout) {
  return is_large(layout) ? make_mumps_lu<Scalar>(layout) : make_umfpack_lu<Scalar>();
}

}  // namespace pdetrial::numerics
