#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/comparison.hpp"

namespace pdetrial::results {
namespace {

/// A verdict is about errors alone, so what they cost stands beside it.
Cell time_ratio(const Json& entry) {
  const auto ours = number(entry, "seconds");
  const auto theirs = number(entry, "baseline.seconds");
  if (!ours || !(theirs > 0)) return {.text = "-"};
  return {.text = format_number(*ours / *theirs, "ratio"), .value = *ours / *theirs};
}

std::string seeds_needed(int tests) {
  const auto least = [&](const auto& test) {
    std::size_t seeds = 1;
    while (test(Sample(seeds)).least_p * tests > significance) ++seeds;
    return seeds;
  };
  return fmt::format(
      "With {} test(s), {} seeds on each side make a verdict possible, or {} against a deterministic method.", tests,
      least([](const Sample& seeds) { return rank_test(seeds, seeds); }),
      least([](const Sample& seeds) { return sign_test(seeds, 1); }));
}

}  // namespace

std::vector<Table> comparison_tables(const Json& comparison) {
  const std::string metric = comparison.at("metric");
  std::vector<Table> tables;
  for (const Json& problem : comparison.at("problems")) {
    const std::string name = problem.at("problem");
    Table verdicts{.name = name + " verdicts",
                   .title = fmt::format("{}: {} against {}", name, metric, text_of(comparison["baseline"])),
                   .key_columns = 2,
                   .columns = {{"", "variant"},
                               {"", "verdict"},
                               {"", "median", metric},
                               {"", "baseline"},
                               {"", "its median", metric},
                               {"", "ratio [95%]", "ratio"},
                               {"", "adjusted p", "p"},
                               {"", "time ratio", "ratio"}}};
    Table costs{
        .name = name + " costs", .title = name + ": at equal cost", .key_columns = 1, .columns = {{"", "variant"}}};
    for (const auto& [group, first, second] : {std::tuple("at equal time", "seconds", "error"),
                                               {"at equal residual evaluations", "evaluations", "error"},
                                               {"to equal error", "error", "seconds"}}) {
      for (const char* title : {first, second, "baseline's"}) costs.columns.push_back({group, title, "value"});
    }
    costs.columns.insert(costs.columns.end(), {{"best classical in the same time", "variant"},
                                               {"best classical in the same time", "error", metric}});
    std::set<std::string> flags;
    for (const Json& entry : problem.at("comparisons")) {
      const auto cell = [&](std::string_view path, std::string_view style) {
        const auto value = number(entry, path);
        return Cell{.text = value ? format_number(*value, style) : "-", .value = value};
      };
      const auto named = [&](std::string_view path) { return Cell{.text = text_of(field(entry, path))}; };
      Cell middle = cell("median", metric);
      middle.runs = entry.at("runs");
      middle.failed = entry.at("failed");
      if (middle.runs > 1)
        middle.spread = {number(entry, "least").value_or(HUGE_VAL), number(entry, "greatest").value_or(HUGE_VAL)};
      Cell their_middle = cell("baseline.median", metric);
      if (metric.starts_with("error")) {
        middle.caveats = caveats_of(entry);
        their_middle.caveats = caveats_of(entry.at("baseline"));
      }
      Cell ratio = cell("ratio", "ratio");
      if (const Json& ends = entry["interval"]; ends[0] != ends[1])
        ratio.spread = {ends[0].is_null() ? HUGE_VAL : ends[0].get<double>(),
                        ends[1].is_null() ? HUGE_VAL : ends[1].get<double>()};
      verdicts.rows.push_back({named("variant"), named("verdict"), middle, named("baseline.variant"), their_middle,
                               ratio, cell("p_adjusted", "p"), time_ratio(entry)});
      costs.rows.push_back(
          {named("variant"), cell("equal_time.cost", "time"), cell("equal_time.error", metric),
           cell("equal_time.baseline_error", metric), cell("equal_evaluations.cost", "count"),
           cell("equal_evaluations.error", metric), cell("equal_evaluations.baseline_error", metric),
           cell("equal_error.error", metric), cell("equal_error.seconds", "time"),
           cell("equal_error.baseline_seconds", "time"),
           named(entry["best_classical"].contains("message") ? "best_classical.message" : "best_classical.variant"),
           cell("best_classical.median", metric)});
      for (const Json& flag : entry.at("flags"))
        flags.insert(fmt::format("{}: {}.", text_of(entry["variant"]), text_of(flag)));
    }
    explain_caveats(verdicts);
    if (problem.contains("message")) verdicts.notes.push_back(problem["message"]);
    for (const Json& label : problem.at("unsupported")) verdicts.notes.push_back(text_of(label) + " does not apply.");
    const Json& entries = problem.at("comparisons");
    if (std::any_of(entries.begin(), entries.end(),
                    [](const Json& entry) { return entry["verdict"] == "too few seeds"; }))
      verdicts.notes.push_back(seeds_needed(comparison.at("tests")));
    if (std::any_of(entries.begin(), entries.end(), [](const Json& entry) { return entry["p_exact"] == false; }))
      verdicts.notes.emplace_back("With this many seeds, p comes from the normal approximation to the rank test.");
    if (!metric.starts_with("error")) verdicts.notes.insert(verdicts.notes.end(), flags.begin(), flags.end());
    costs.notes.assign(flags.begin(), flags.end());
    costs.notes.emplace_back("These are read off checkpoints a tenth of the training apart, and are not tested.");
    tables.push_back(std::move(verdicts));
    if (!costs.rows.empty() && metric.starts_with("error")) tables.push_back(std::move(costs));
  }
  return tables;
}

}  // namespace pdetrial::results
