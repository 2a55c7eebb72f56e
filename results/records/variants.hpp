#pragma once

#include "results/records/query.hpp"

namespace pdetrial::results {

/// Gives each record a `variant` and a `case_name`, so that records which agree in both differ only in their seed.
/// The variant is the label and the options in `swept`, to which it adds any that differ within the label.
void name_variants(Records& records);

/// The label, with those of the swept options that `shown` does not list.
std::string series_of(const Record& record, const Paths& shown);

/// A variant's name apart from its grid. Runs that share it make one curve of error against cost.
inline std::string series_over_grids(const Record& record) { return series_of(record, {"grid"}); }

}  // namespace pdetrial::results
