#pragma once

#include "results/figures/figure.hpp"
#include "results/table.hpp"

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

/// All but the figures. `study` is a folder's study.json; `options` each add a table by that option.
Report make_report(const Json& study, const Records& records, const std::vector<std::string>& options = {});

/// One HTML page that needs no network. `frame` is its template, and `library` the code of vega-embed.
std::string to_page(const Report& report, const std::string& frame, const std::string& library);

/// Puts each value in place of its `@NAME@`. Values are not searched for further names.
std::string fill_template(std::string_view text, const std::map<std::string, std::string>& values);

}  // namespace pdetrial::results
