#pragma once

#include "harness/scoring/ladder.hpp"

namespace pdetrial::harness {

/// By the method that suits the problem best, to a relative error of `tolerance` if it can. That is `spectral` where
/// FFTs apply. Otherwise it is elements on graded grids, which no run has, and then on an adaptive mesh if those fall
/// short. Where elements converge slowly or fail, finite differences get a turn, and the two must agree. Nothing where
/// no grid could be solved.
std::optional<ComputedReference> compute_reference(const problems::Problem& problem,
                                                   std::optional<double> tolerance = std::nullopt,
                                                   const Observer& observer = {});

}  // namespace pdetrial::harness
