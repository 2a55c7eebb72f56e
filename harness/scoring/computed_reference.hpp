#pragma once

#include "harness/scoring/ladder.hpp"

namespace pdetrial::harness {

/// Solves on graded grids, which no run has, with elements of the highest degree that has room. Where they converge
/// slowly or fail, finite differences get a turn, and the two must agree. Nothing where no grid could be solved.
std::optional<ComputedReference> compute_reference(const problems::Problem& problem, const Observer& observer = {});

}  // namespace pdetrial::harness
