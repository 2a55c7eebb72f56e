#pragma once

#include <functional>
#include <map>

#include "results/record.hpp"
#include "results/statistics.hpp"

namespace pdetrial::results {

/// Some of a list's records, which must outlive it.
using Group = std::vector<const Json*>;

Group all_of(const Records& records);

/// Groups by a key, in the order in which keys first appear.
template <class KeyOf>
auto group_by(const Group& records, const KeyOf& key_of) {
  using Key = std::decay_t<std::invoke_result_t<KeyOf, const Json&>>;
  std::vector<std::pair<Key, Group>> groups;
  std::map<Key, std::size_t> place;
  for (const Json* record : records) {
    const auto [entry, added] = place.try_emplace(key_of(*record), groups.size());
    if (added) groups.emplace_back(entry->first, Group());
    groups[entry->second].second.push_back(record);
  }
  return groups;
}

inline auto group_by_field(const Group& records, std::string_view path) {
  return group_by(records, [&](const Json& record) { return text_of(field(record, path)); });
}

Group those(const Group& records, const std::function<bool(const Json&)>& keep);

/// Whether each field of `filter` has the given value, or one of a list. A field that the record lacks does not bar it.
bool matches(const Json& record, const Json& filter);
Group matching(const Group& records, const Json& filter);

/// A field's values, with infinity for a run that did not succeed. Runs that succeeded without it, or do not count, are
/// left out.
Sample sample_of(const Group& records, std::string_view path);
/// Nothing if the sample is empty, or most of its runs failed.
std::optional<double> finite_median(const Sample& sample);
inline std::optional<double> median_of(const Group& records, std::string_view path) {
  return finite_median(sample_of(records, path));
}

/// The most seeds that any variant of any case has; 0 where all methods are deterministic.
std::size_t most_seeds(const Group& runs);
/// The caveats that any of the runs has.
std::vector<Caveat> caveats_among(const Group& runs);
/// What differs between the successful runs and bears on their times: "machines", "engines", "thread counts", ...
std::vector<std::string> unequal_conditions(const Group& runs);

/// "1.2e-07" for an error or a loss, "0.0132" for a time.
std::string format_number(double value, std::string_view path = "error");

}  // namespace pdetrial::results
