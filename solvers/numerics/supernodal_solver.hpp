#pragma once

#include <cholmod.h>

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

/// Solves with CHOLMOD's supernodal factor on all threads. CHOLMOD's own solve takes one, and calls the BLAS for each
/// small block, which makes it most of the cost of a step in time.
class SupernodalSolver {
 public:
  /// `factor` has long indices, and must outlive it.
  explicit SupernodalSolver(const cholmod_factor& factor);

  [[nodiscard]] Vector solve(const Vector& right_side) const;

 private:
  struct Supernode {
    Index first_column;
    /// Those of the triangle, and then those below it.
    std::span<const long> rows;
    Eigen::Map<const Matrix> entries;
  };

  /// Gives whole subtrees to the threads in about equal shares.
  void share_out(int threads);

  std::span<const long> permutation_;
  std::vector<Supernode> supernodes_;
  /// Rising indices: for each thread, and of the supernodes above all their subtrees.
  std::vector<std::vector<int>> shares_;
  std::vector<int> top_;
};

}  // namespace pdetrial::numerics
