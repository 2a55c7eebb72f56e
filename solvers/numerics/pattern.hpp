#pragma once

#include <vector>

#include "solvers/numerics/block.hpp"
#include "solvers/numerics/direct_solver.hpp"

namespace pdetrial::numerics {

/// At each site, every row of one basis has an entry in every column of another.
struct Coupled {
  const Basis* rows;
  const Basis* columns;
};

/// A square matrix with a zero for each such entry.
SparseMatrix pattern_of(int size, const std::vector<Coupled>& couplings);

}  // namespace pdetrial::numerics
