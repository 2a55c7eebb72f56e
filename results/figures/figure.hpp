#pragma once

#include <map>

#include "results/statistics/samples.hpp"

namespace pdetrial::results {

struct Figure {
  std::string name;
  /// The case that it is about; empty if it is about several.
  std::string subject;
  /// Vega-Lite. Rows of `data.values` with a `label` belong to that method, which is how the page filters them.
  Json spec;
};

/// One colour for each label, safe for colour-blind readers.
class Palette {
 public:
  /// The labels in `reserved` take the colours in turn, so that a built-in method has the same one in every report.
  Palette(const Group& records, const std::vector<std::string>& reserved);
  /// A colour encoding for the labels among these rows.
  [[nodiscard]] Json encoding(const Json& rows) const;

 private:
  std::map<std::string, std::string> colours_;
};

/// Adds the schema, the title and the shared style.
Figure make_figure(const std::string& subject, const std::string& kind, const std::string& subtitle, Json spec);

/// A logarithmic encoding of a field of these rows, with ticks that suit its range.
Json log_encoding(const Json& rows, const std::string& field, const std::string& title);

}  // namespace pdetrial::results
