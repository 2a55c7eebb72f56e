#include "results/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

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

std::size_t most_seeds(const Group& runs) {
  std::map<std::pair<std::string, std::string>, std::size_t> seeds;
  std::size_t most = 0;
  for (const Json* run : runs) {
    if (!field(*run, "seed").is_null())
      most = std::max(most, ++seeds[{text_of(field(*run, "case")), text_of(field(*run, "variant"))}]);
  }
  return most;
}

std::vector<Caveat> caveats_among(const Group& runs) {
  std::set<std::string_view> present;
  for (const Json* run : runs) {
    for (const Caveat& caveat : caveats_of(*run)) present.insert(caveat.name);
  }
  std::vector<Caveat> caveats = all_caveats();
  std::erase_if(caveats, [&](const Caveat& caveat) { return !present.contains(caveat.name); });
  return caveats;
}

std::vector<std::string> unequal_conditions(const Group& runs) {
  // Each gives an empty text for a run that has no such condition, as a classical method has no engine.
  using Condition = std::function<std::string(const Json&)>;
  const auto at = [](const char* path) -> Condition {
    return [path](const Json& run) { return text_of(field(run, path)); };
  };
  const Condition machine = [&](const Json& run) { return at("machine.cpu")(run) + at("machine.host")(run); };
  const Condition engine = [&](const Json& run) {
    const std::string named = at("options.engine")(run);
    return field(run, "source.command").is_null() ? named : "outside " + named;
  };
  const Condition device = [&](const Json& run) {
    const std::string named = at("options.device")(run);
    return named.empty() ? "cpu" : named;
  };
  std::vector<std::string> unequal;
  for (const auto& [what, condition] : {std::pair("machines", machine),
                                        {"engines", engine},
                                        {"devices", device},
                                        {"thread counts", at("machine.threads")},
                                        {"numbers of concurrent runs", at("machine.concurrent_runs")}}) {
    std::set<std::string> values;
    for (const Json* run : runs) values.insert(is_ok(*run) ? condition(*run) : "");
    values.erase("");
    if (values.size() > 1) unequal.emplace_back(what);
  }
  return unequal;
}

std::string format_number(double value, std::string_view path) {
  if (path.starts_with("error") || path.starts_with("residual.") || path == "loss") return fmt::format("{:.2e}", value);
  return std::abs(value) >= 1000 && std::abs(value) < 1e10 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
}

}  // namespace pdetrial::results
