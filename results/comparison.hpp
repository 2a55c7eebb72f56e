#pragma once

#include "results/table.hpp"

namespace pdetrial::results {

inline constexpr double significance = 0.05;

/// Holds each variant against the baseline, within each problem hash. `baseline` is a label or a variant; a variant
/// meets the baseline's best variant on the same grid, or its best of all. Lower values of `metric` are better.
/// Throws InputError on a baseline or metric that no run has. docs/fairness.md describes the result's fields.
Json compare(const Group& records, const std::string& baseline, const std::string& metric, int resamples = 4000);

/// For each problem, the verdicts, and then the comparison at equal cost.
std::vector<Table> comparison_tables(const Json& comparison);

}  // namespace pdetrial::results
