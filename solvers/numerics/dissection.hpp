#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

/// An order of elimination for a matrix with these compressed rows, by nested dissection along the axes. On an aligned
/// mesh it fills in about as much as METIS's, and is quicker to find. Rows that have no position come last.
std::vector<int> dissection_order(std::span<const int> starts, std::span<const int> columns, const Matrix& positions);

}  // namespace pdetrial::numerics
