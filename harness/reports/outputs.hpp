#pragma once

#include <set>

#include "results/records/store.hpp"
#include "results/reports/report.hpp"

namespace pdetrial::harness {

inline const std::vector<std::string> all_formats{"json", "csv", "md", "tex", "html", "svg", "pdf", "png"};

struct ReportOptions {
  /// By default the one folder itself, or out/report for several.
  fs::path out{};
  /// By default all.
  std::vector<std::string> formats{};
  /// Each of these options adds a table by it.
  std::vector<std::string> by{};
  /// Whether a folder that holds other things may be written to.
  bool force = false;
};

struct WrittenReport {
  fs::path folder;
  std::size_t runs;
  bool has_page;
};

/// Writes what follows from some folders' records: results.json and results.csv, tables/, and for `html` and the
/// picture formats figures/ and report.html.
WrittenReport write_report(const std::vector<fs::path>& folders, const ReportOptions& options,
                           const Observer& observer = {});

/// The same after a study, unless the folder's outputs were made from these very records. `report` is from
/// `make_report`.
void update_outputs(const results::Results& results, const results::Report& report, const fs::path& folder,
                    bool with_page, const Observer& observer);

}  // namespace pdetrial::harness
