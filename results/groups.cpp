#include "results/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pdetrial::results {

Group all_of(const Records& records) {
  Group group;
  for (const Json& record : records) group.push_back(&record);
  return group;
}

Group those(const Group& records, const std::function<bool(const Json&)>& keep) {
  Group kept;
  std::ranges::copy_if(records, std::back_inserter(kept), [&](const Json* record) { return keep(*record); });
  return kept;
}

bool matches(const Json& record, const Json& filter) {
  for (const auto& [path, wanted] : filter.items()) {
    const Json& value = field(record, path);
    if (!value.is_null() && std::find(wanted.begin(), wanted.end(), value) == wanted.end()) return false;
  }
  return true;
}

Group matching(const Group& records, const Json& filter) {
  return those(records, [&](const Json& record) { return matches(record, filter); });
}

Sample sample_of(const Group& records, std::string_view path) {
  Sample sample;
  for (const Json* record : records) {
    if (!is_ok(*record)) {
      if (counts(*record)) sample.push_back(HUGE_VAL);
    } else if (const auto value = number(*record, path)) {
      sample.push_back(*value);
    }
  }
  return sample;
}

std::optional<double> finite_median(const Sample& sample) {
  return sample.empty() || std::isinf(median(sample)) ? std::nullopt : std::optional(median(sample));
}

std::string format_number(double value, std::string_view path) {
  if (path.starts_with("error") || path.starts_with("residual.") || path == "loss") return fmt::format("{:.2e}", value);
  return std::abs(value) >= 1000 && std::abs(value) < 1e10 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
}

}  // namespace pdetrial::results
