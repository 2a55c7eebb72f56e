#pragma once

#include <Eigen/SparseCore>
#include <vector>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

template <class Scalar>
using SparseRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
using SparseMatrix = SparseRows<double>;

/// What a linear solver can use beside its matrix. It has an entry for each degree of freedom, but for those of point
/// constraints, which come last.
struct NodeLayout {
  Matrix positions{};
  std::vector<int> unknowns{};
  /// Whether a row holds a condition in place of the equation.
  std::vector<bool> holds_condition{};
  /// Whether cells meet along whole lines or planes of the domain, as those of a box do.
  bool is_aligned = false;
};

/// Whether its factors have large dense blocks.
inline bool is_large(const NodeLayout& layout) {
  return layout.positions.cols() > 1 && layout.positions.rows() >= 4000;
}

}  // namespace pdetrial::numerics
