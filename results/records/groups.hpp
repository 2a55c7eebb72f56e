#pragma once

#include <algorithm>
#include <functional>

#include "results/records/query.hpp"

namespace pdetrial::results {

/// Some of a list's records, which must outlive it.
using Group = std::vector<const Record*>;

Group all_of(const Records& records);

/// Groups by a key, in the order in which keys first appear. `key_of` is a function of a record, or a member of one.
template <class KeyOf>
auto group_by(const Group& records, const KeyOf& key_of) {
  using Key = std::decay_t<std::invoke_result_t<KeyOf, const Record&>>;
  std::vector<std::pair<Key, Group>> groups;
  std::map<Key, std::size_t> place;
  for (const Record* record : records) {
    const auto [entry, added] = place.try_emplace(std::invoke(key_of, *record), groups.size());
    if (added) groups.emplace_back(entry->first, Group());
    groups[entry->second].second.push_back(record);
  }
  return groups;
}

Group filtered(const Group& records, const std::function<bool(const Record&)>& keep);

Group matching(const Group& records, const Filter& filter);

bool can_all_be_ranked(const Group& runs);

/// The most seeds that any variant of any case has; 0 where all methods are deterministic.
std::size_t most_seeds(const Group& runs);

/// The caveats that any of the runs has.
std::set<Caveat> caveats_among(const Group& runs);

/// Whether half of the runs or more have the caveat.
bool mostly_has(const Group& runs, Caveat caveat);

/// What differs between the successful runs and bears on their times: "machines", "engines", "thread counts", ...
std::vector<std::string> unequal_conditions(const Group& runs);

}  // namespace pdetrial::results
