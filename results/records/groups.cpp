#include "results/records/groups.hpp"

namespace pdetrial::results {

Group all_of(const Records& records) {
  Group group;
  for (const Record& record : records) group.push_back(&record);
  return group;
}

Group filtered(const Group& records, const std::function<bool(const Record&)>& keep) {
  Group kept;
  std::ranges::copy_if(records, std::back_inserter(kept), [&](const Record* record) { return keep(*record); });
  return kept;
}

Group matching(const Group& records, const Filter& filter) {
  return filtered(records, [&](const Record& record) { return matches(record, filter); });
}

bool can_all_be_ranked(const Group& runs) { return std::ranges::all_of(runs, &Record::can_be_ranked); }

std::size_t most_seeds(const Group& runs) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> seeds;
  std::size_t most = 0;
  for (const Record* run : runs) {
    if (run->seed) most = std::max(most, ++seeds[{run->case_name, run->variant}]);
  }
  return most;
}

std::set<Caveat> caveats_among(const Group& runs) {
  std::set<Caveat> caveats;
  for (const Record* run : runs) caveats.insert(run->caveats.begin(), run->caveats.end());
  return caveats;
}

bool mostly_has(const Group& runs, Caveat caveat) {
  return 2 * std::ranges::count_if(runs, [&](const Record* run) { return run->has(caveat); }) >= std::ssize(runs);
}

std::vector<std::string> unequal_conditions(const Group& runs) {
  const Group succeeded = filtered(runs, &Record::is_ok);
  std::vector<std::string> unequal;
  // A run that has no such condition gives an empty text, as a classical method does for its engine.
  const auto look_at = [&](const char* what, const auto& condition_of) {
    std::set<std::string> values;
    for (const Record* run : succeeded) values.insert(condition_of(*run));
    values.erase("");
    if (values.size() > 1) unequal.emplace_back(what);
  };
  look_at("machines", [](const Record& run) { return run.machine.cpu + run.machine.host; });
  look_at("engines",
          [](const Record& run) { return (run.source.is_outside() ? "outside " : "") + run.word("engine"); });
  look_at("devices", [](const Record& run) { return run.word("device").empty() ? "cpu" : run.word("device"); });
  look_at("thread counts", [](const Record& run) { return std::to_string(run.machine.threads); });
  look_at("numbers of concurrent runs", [](const Record& run) { return std::to_string(run.machine.concurrent_runs); });
  return unequal;
}

}  // namespace pdetrial::results
