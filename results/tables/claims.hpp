#pragma once

#include "results/tables/table.hpp"

namespace pdetrial::results {

/// Judges a study's [[claims]]. Each says that, among the runs matching `where`, those matching `lower` have a median
/// `metric` below `factor` times that of those matching `than`, wherever the fields in `across` agree. It holds if
/// three quarters of the comparisons bear it out, and does not if at most half do. Errors that cannot be ranked are
/// left out. A claim with `undecidable` gives that reason instead.
Table judge_claims(const std::vector<Claim>& claims, const Group& records);

}  // namespace pdetrial::results
