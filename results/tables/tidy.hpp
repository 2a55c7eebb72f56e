#pragma once

#include "results/records/record.hpp"

namespace pdetrial::results {

/// One row for each run, and one column for each field under its dotted path. The caveats are one text, and other lists
/// are left out.
struct TidyTable {
  std::vector<std::string> header;
  /// Numbers, text, true, false and null.
  std::vector<std::vector<Json>> rows;
};

TidyTable tidy_table(const Records& records);

/// As results.csv has it.
std::string to_csv(const TidyTable& table);

}  // namespace pdetrial::results
