#pragma once

#include "results/statistics/comparison.hpp"
#include "results/tables/table.hpp"

namespace pdetrial::results {

/// For each problem, the verdicts, and then the comparison at equal cost.
std::vector<Table> comparison_tables(const Comparison& comparison);

/// Those tables, and a sentence on how to read them.
std::string to_terminal(const Comparison& comparison, std::size_t width);
std::string to_html(const Comparison& comparison);

}  // namespace pdetrial::results
