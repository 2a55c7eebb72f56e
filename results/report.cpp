#include "results/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "problems/parallel.hpp"
#include "results/claims.hpp"

namespace pdetrial::results {
namespace {

Table best_results(const Group& records) {
  Table table{.name = "best",
              .title = most_seeds(records) > 1 ? "The lowest median error of each kind of method"
                                               : "The lowest error of each kind of method",
              .key_columns = 1,
              .columns = {{"", "problem"}}};
  for (const char* kind : {"classical", "other"})
    table.columns.insert(table.columns.end(),
                         {{kind, "variant"}, {kind, "error", "error"}, {kind, "time (s)", "time.total"}});
  for (const auto& [name, runs] : group_by_field(records, "case")) {
    const std::string metric = error_metric(runs).first;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector{Cell{.text = name}});
    for (const bool classical : {true, false}) {
      const Group of_kind =
          those(runs, [&](const Json& run) { return (field(run, "classical") == true) == classical && counts(run); });
      const std::vector<Group> best = best_variants(those(of_kind, can_be_ranked));
      if (best.empty()) {
        row.insert(row.end(), {{.text = of_kind.empty() ? "none was run" : "none can be ranked"}, {}, {}});
        continue;
      }
      const Group winner = std::ranges::min(best, {}, [&](const Group& variant) { return median_of(variant, metric); });
      row.push_back({.text = winner[0]->at("variant")});
      for (const std::string& path : {metric, std::string("time.total")})
        row.push_back(
            {.text = format_number(median_of(winner, path).value_or(0), path), .value = median_of(winner, path)});
    }
  }
  if (most_seeds(records) == 1) table.notes.emplace_back("One seed.");
  table.notes.emplace_back(
      "Relative L2 errors. Whether a difference is more than chance is for pdetrial compare to say.");
  return table;
}

/// "name=value" for the options that have one value in all these runs.
std::set<std::string> shared_options(const Group& runs) {
  std::set<std::string> shared;
  for (const auto& [name, value] : runs[0]->at("options").items()) {
    if (name != "threads" &&
        std::ranges::all_of(runs, [&](const Json* run) { return field(run->at("options"), name) == value; }))
      shared.insert(name + "=" + text_of(value));
  }
  return shared;
}

std::vector<std::string> protocol_of(const Json& study, const Group& records) {
  std::vector<std::string> lines;
  if (const Json& text = field(study, "protocol"); text.is_string()) lines.push_back(text);
  std::vector<std::pair<std::set<std::string>, std::vector<std::string>>> by_options;
  for (const auto& [label, runs] : group_by_field(records, "label")) {
    const std::set<std::string> options = shared_options(runs);
    if (options.empty()) continue;
    if (by_options.empty() || by_options.back().first != options)
      by_options.emplace_back(options, std::vector<std::string>());
    by_options.back().second.push_back(label);
  }
  for (const auto& [options, labels] : by_options)
    lines.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), fmt::join(options, ", ")));
  if (const std::size_t listed = field(study, "runs").size(); listed > records.size()) {
    lines.push_back(fmt::format("Unfinished: {} of the study's {} runs have a record.", records.size(), listed));
  }
  std::set<long> seeds;
  std::set<std::string> machines;
  for (const Json* run : records) {
    const auto text = [&](const char* path) { return text_of(field(*run, path)); };
    if (const auto seed = number(*run, "seed")) seeds.insert(std::lround(*seed));
    machines.insert(fmt::format("Machine: {} ({}), {} thread(s) a run, {} run(s) at once; pdetrial {} {}",
                                text("machine.cpu"), text("machine.vector_target"), text("machine.threads"),
                                text("machine.concurrent_runs"), text("build.version"), text("build.commit")));
  }
  if (!seeds.empty())
    lines.push_back(seeds.size() > 10
                        ? fmt::format("{} seeds, from {} to {}", seeds.size(), *seeds.begin(), *seeds.rbegin())
                        : fmt::format("Seeds: {}", fmt::join(seeds, ", ")));
  lines.insert(lines.end(), machines.begin(), machines.end());
  if (const Json& command = field(study, "command"); command.is_string())
    lines.push_back("Command: " + command.get<std::string>());
  return lines;
}

struct PlannedTable {
  Json spec;
  Group runs;
};

std::vector<PlannedTable> plan_tables(const Json& study, const Group& all, const std::vector<std::string>& options) {
  std::vector<PlannedTable> plans;
  std::set<const Json*> shown;
  for (const Json& spec : field(study, "tables")) {
    const Group runs = runs_in_table(spec, all);
    shown.insert(runs.begin(), runs.end());
    if (!runs.empty()) plans.push_back({spec, runs});
  }
  // Runs that none of the study's tables shows, such as those of a merged folder, get the usual ones.
  for (const auto& [name, runs] : group_by_field(all, "case")) {
    if (options.empty() && std::ranges::all_of(runs, [&](const Json* run) { return shown.contains(run); })) continue;
    for (const Json& spec : default_table_specs(runs, options)) plans.push_back({spec, runs});
  }
  return plans;
}

}  // namespace

Report make_report(const Json& study, const Records& records, const std::vector<std::string>& options) {
  const Group all = all_of(records);
  // These two go over every record, so they run beside the tables.
  auto protocol = std::async(std::launch::async, protocol_of, std::cref(study), std::cref(all));
  auto best = std::async(std::launch::async, best_results, std::cref(all));
  Report report{.name = text_of(field(study, "name")), .description = text_of(field(study, "description"))};
  const auto make = [](const PlannedTable& plan) { return make_table(plan.spec, plan.runs); };
  for (auto& made : map_in_parallel(plan_tables(study, all, options), make)) {
    if (Table table = made.get(); !table.rows.empty()) report.tables.push_back(std::move(table));
  }
  if (!field(study, "claims").empty()) report.verdicts.push_back(judge_claims(study["claims"], all));
  report.verdicts.push_back(best.get());
  report.protocol = protocol.get();
  return report;
}

}  // namespace pdetrial::results
