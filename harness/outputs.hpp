#pragma once

#include <set>

#include "results/report.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {

inline const std::vector<std::string> all_formats{"json", "csv", "md", "tex", "html", "svg", "pdf", "png"};

/// Writes what follows from the records: results.json and results.csv, tables/, and for `html` and the picture formats
/// figures/ and report.html. `report` is from `make_report`.
void write_outputs(const results::Merged& merged, results::Report report, const std::filesystem::path& folder,
                   const std::set<std::string>& formats);

/// The same after a study, unless the folder's outputs were made from these very records.
void update_outputs(const results::Merged& merged, const results::Report& report, const std::filesystem::path& folder,
                    bool with_page);

}  // namespace pdetrial::harness
