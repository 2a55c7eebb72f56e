#include "results/reports/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.hpp"
#include "results/tables/claims.hpp"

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
  for (const auto& [name, runs] : group_by(records, &Record::case_name)) {
    const Measure error = ranking_error(runs).measure;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector{Cell{.text = name}});
    for (const bool classical : {true, false}) {
      const Group of_kind =
          filtered(runs, [&](const Record& run) { return run.classical == classical && run.counts(); });
      const std::vector<Group> best = best_variants(filtered(of_kind, &Record::can_be_ranked));
      if (best.empty()) {
        row.insert(row.end(), {{.text = of_kind.empty() ? "none was run" : "none can be ranked"}, {}, {}});
        continue;
      }
      const Group winner = std::ranges::min(best, {}, [&](const Group& variant) { return median_of(variant, error); });
      const auto cell = [&](const Measure& measure, Notation notation) -> Cell {
        const std::optional<double> value = median_of(winner, measure);
        return {.text = format_number(value.value_or(0), notation), .value = value};
      };
      row.insert(row.end(),
                 {{.text = winner[0]->variant}, cell(error, Notation::scientific), cell(seconds_of, Notation::plain)});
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
  for (const auto& [name, value] : runs[0]->options) {
    const auto has_it = [&](const Record* run) { return value_of(run->options, name) == value; };
    if (name != "threads" && std::ranges::all_of(runs, has_it)) shared.insert(name + "=" + to_string(value));
  }
  return shared;
}

std::vector<std::string> protocol_of(const Listing& listing, const Group& records) {
  std::vector<std::string> lines;
  if (!listing.protocol.empty()) lines.push_back(listing.protocol);
  std::vector<std::pair<std::set<std::string>, std::vector<std::string>>> by_options;
  for (const auto& [label, runs] : group_by(records, &Record::label)) {
    const std::set<std::string> options = shared_options(runs);
    if (options.empty()) continue;
    if (by_options.empty() || by_options.back().first != options)
      by_options.emplace_back(options, std::vector<std::string>());
    by_options.back().second.push_back(label);
  }
  for (const auto& [options, labels] : by_options)
    lines.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), fmt::join(options, ", ")));
  if (const std::size_t listed = listing.runs.size(); listed > records.size()) {
    lines.push_back(fmt::format("Unfinished: {} of the study's {} runs have a record.", records.size(), listed));
  }
  std::set<std::uint64_t> seeds;
  std::set<std::string> machines;
  for (const Record* run : records) {
    if (run->seed) seeds.insert(*run->seed);
    const Machine& machine = run->machine;
    machines.insert(fmt::format("Machine: {} ({}), {} thread(s) a run, {} run(s) at once; pdetrial {} {}", machine.cpu,
                                machine.vector_target, machine.threads, machine.concurrent_runs, run->build.version,
                                run->build.commit));
  }
  if (!seeds.empty())
    lines.push_back(seeds.size() > 10
                        ? fmt::format("{} seeds, from {} to {}", seeds.size(), *seeds.begin(), *seeds.rbegin())
                        : fmt::format("Seeds: {}", fmt::join(seeds, ", ")));
  lines.insert(lines.end(), machines.begin(), machines.end());
  if (!listing.command.empty()) lines.push_back("Command: " + listing.command);
  return lines;
}

struct PlannedTable {
  TableSpec spec;
  Group runs;
};

std::vector<PlannedTable> plan_tables(const Listing& listing, const Group& all,
                                      const std::vector<std::string>& options) {
  std::vector<PlannedTable> plans;
  std::set<const Record*> shown;
  for (const TableSpec& spec : listing.tables) {
    const Group runs = runs_in_table(spec, all);
    shown.insert(runs.begin(), runs.end());
    if (!runs.empty()) plans.push_back({spec, runs});
  }
  // Runs that none of the study's tables shows, such as those of a merged folder, get the usual ones.
  for (const auto& [name, runs] : group_by(all, &Record::case_name)) {
    if (options.empty() && std::ranges::all_of(runs, [&](const Record* run) { return shown.contains(run); })) continue;
    for (const TableSpec& spec : default_table_specs(runs, options)) plans.push_back({spec, runs});
  }
  return plans;
}

}  // namespace

Report make_report(const Listing& listing, const Records& records, const std::vector<std::string>& options) {
  const Group all = all_of(records);
  // These two go over every record, so they run beside the tables.
  auto protocol = std::async(std::launch::async, protocol_of, std::cref(listing), std::cref(all));
  auto best = std::async(std::launch::async, best_results, std::cref(all));
  Report report{.name = listing.name, .description = listing.description};
  const auto make = [](const PlannedTable& plan) { return make_table(plan.spec, plan.runs); };
  for (auto& made : map_in_parallel(plan_tables(listing, all, options), make)) {
    if (Table table = made.get(); !table.rows.empty()) report.tables.push_back(std::move(table));
  }
  if (!listing.claims.empty()) report.verdicts.push_back(judge_claims(listing.claims, all));
  report.verdicts.push_back(best.get());
  report.protocol = protocol.get();
  return report;
}

}  // namespace pdetrial::results
