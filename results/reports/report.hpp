#pragma once

#include "results/figures/figure.hpp"
#include "results/tables/table.hpp"

namespace pdetrial::results {

/// What a report says, in any format.
struct Report {
  std::string name;
  std::string description;
  /// The claims judged, if the study has any, and each case's best results.
  std::vector<Table> verdicts{};
  std::vector<Table> tables{};
  std::vector<Figure> figures{};
  /// How the runs were made, a line each.
  std::vector<std::string> protocol{};
};

/// All but the figures. `options` each add a table by that option.
Report make_report(const Listing& listing, const Records& records, const std::vector<std::string>& options = {});

}  // namespace pdetrial::results
