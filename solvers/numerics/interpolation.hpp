#pragma once

#include <span>

#include "problems/symbolic/program.hpp"

namespace pdetrial::numerics {

/// The weights that take values at `nodes` to a derivative, at `position`, of the polynomial through them.
/// There may be at most 16 nodes.
void lagrange_weights(std::span<const double> nodes, double position, int order, std::span<double> weights);

/// The interval between rising `nodes` that holds `position`, or the nearest one.
int interval_of(std::span<const double> nodes, double position);

}  // namespace pdetrial::numerics
