#pragma once

#include <map>

#include "results/groups.hpp"

namespace pdetrial::results {

struct Figure {
  std::string name;
  /// The case that it is about; empty if it is about several.
  std::string subject;
  /// Vega-Lite. Rows of `data.values` with a `label` belong to that method, which is how the page filters them.
  Json spec;
};

/// One colour for each label, safe for colour-blind readers. A built-in method has the same in every report.
class Palette {
 public:
  explicit Palette(const Group& records);
  /// A colour encoding for the labels among these rows.
  [[nodiscard]] Json encoding(const Json& rows) const;

 private:
  std::map<std::string, std::string> colours_;
};

/// Adds the schema, the title and the shared style.
Figure make_figure(const std::string& subject, const std::string& kind, const std::string& subtitle, Json spec);

/// A logarithmic encoding of a field of these rows, with ticks that suit its range.
Json log_encoding(const Json& rows, const std::string& field, const std::string& title);

/// The metric by which figures rank a case's runs, and its name.
std::pair<std::string, std::string> error_metric(const Group& runs);

/// For each label that has one, the runs of its variant with the least median error.
std::vector<Group> best_variants(const Group& runs);

}  // namespace pdetrial::results
