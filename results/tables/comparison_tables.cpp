#include "results/tables/comparison_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/tables/formats.hpp"

namespace pdetrial::results {
namespace {

Cell number_cell(std::optional<double> value, Notation notation = Notation::plain) {
  if (!value || !std::isfinite(*value)) return {.text = "-"};
  return {.text = format_number(*value, notation), .value = value};
}

Cell median_cell(const VariantSummary& summary, const Metric& metric) {
  Cell cell = number_cell(summary.median, metric.notation());
  if (metric.is_error()) cell.caveats = summary.caveats;
  return cell;
}

/// A verdict is about errors alone, so what they cost stands beside it.
Cell time_ratio(const Duel& duel) {
  return number_cell(duel.seconds && duel.baseline.seconds > 0 ? *duel.seconds / *duel.baseline.seconds : NAN);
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

std::vector<Cell> verdict_row(const Duel& duel, const Metric& metric) {
  Cell middle = median_cell(duel, metric);
  middle.runs = duel.runs;
  middle.failed = duel.failed;
  if (duel.runs > 1) middle.spread = {duel.least, duel.greatest};
  Cell ratio = number_cell(duel.ratio);
  const auto end = [&](int i) { return std::isfinite(duel.interval[i]) ? duel.interval[i] : HUGE_VAL; };
  if (end(0) != end(1)) ratio.spread = {end(0), end(1)};
  return {{.text = duel.variant},
          {.text = std::string(name_of(duel.verdict))},
          middle,
          {.text = duel.baseline.variant},
          median_cell(duel.baseline, metric),
          ratio,
          number_cell(duel.p_adjusted),
          time_ratio(duel)};
}

std::vector<Cell> cost_row(const Duel& duel, const Metric& metric) {
  std::vector<Cell> row{{.text = duel.variant}};
  for (const std::optional<AtEqualCost>& equal : {duel.equal_time, duel.equal_evaluations}) {
    const auto [cost, error, baseline_error] = equal.value_or(AtEqualCost{NAN, {}, {}});
    row.insert(row.end(), {number_cell(cost), number_cell(error, metric.notation()),
                           number_cell(baseline_error, metric.notation())});
  }
  const auto [error, seconds, baseline_seconds] = duel.equal_error.value_or(AtEqualError{NAN, {}, {}});
  row.insert(row.end(), {number_cell(error, metric.notation()), number_cell(seconds), number_cell(baseline_seconds)});
  const auto& [best, why_none] = duel.best_classical;
  row.insert(row.end(),
             {{.text = best ? best->variant : why_none}, number_cell(best ? best->median : NAN, metric.notation())});
  return row;
}

std::set<std::string> flags_of(const CaseComparison& subject) {
  std::set<std::string> flags;
  for (const Duel& duel : subject.comparisons) {
    for (const std::string& flag : duel.flags) flags.insert(fmt::format("{}: {}.", duel.variant, flag));
  }
  return flags;
}

Table verdict_table(const CaseComparison& subject, const Comparison& comparison, const Metric& metric) {
  Table table{.name = subject.problem + " verdicts",
              .title = fmt::format("{}: {} against {}", subject.problem, metric.path(), comparison.baseline),
              .key_columns = 2,
              .columns = {{"", "variant"},
                          {"", "verdict"},
                          {"", "median", metric.path()},
                          {"", "baseline"},
                          {"", "its median", metric.path()},
                          {"", "ratio [95%]", "ratio"},
                          {"", "adjusted p", "p"},
                          {"", "time ratio", "ratio"}}};
  for (const Duel& duel : subject.comparisons) table.rows.push_back(verdict_row(duel, metric));
  explain_caveats(table);
  if (!subject.message.empty()) table.notes.push_back(subject.message);
  for (const std::string& label : subject.unsupported) table.notes.push_back(label + " does not apply.");
  if (std::ranges::count(subject.comparisons, Verdict::too_few_seeds, &Duel::verdict) > 0)
    table.notes.push_back(seeds_needed(comparison.tests));
  if (std::ranges::any_of(subject.comparisons, [](const Duel& duel) { return duel.p_exact == false; }))
    table.notes.emplace_back("With this many seeds, p comes from the normal approximation to the rank test.");
  if (!metric.is_error()) std::ranges::copy(flags_of(subject), std::back_inserter(table.notes));
  return table;
}

Table cost_table(const CaseComparison& subject, const Metric& metric) {
  Table table{.name = subject.problem + " costs",
              .title = subject.problem + ": at equal cost",
              .key_columns = 1,
              .columns = {{"", "variant"}}};
  for (const auto& [group, first, second] : {std::tuple("at equal time", "seconds", "error"),
                                             {"at equal residual evaluations", "evaluations", "error"},
                                             {"to equal error", "error", "seconds"}}) {
    for (const char* title : {first, second, "baseline's"}) table.columns.push_back({group, title, "value"});
  }
  table.columns.insert(table.columns.end(), {{"best classical in the same time", "variant"},
                                             {"best classical in the same time", "error", metric.path()}});
  for (const Duel& duel : subject.comparisons) table.rows.push_back(cost_row(duel, metric));
  std::ranges::copy(flags_of(subject), std::back_inserter(table.notes));
  table.notes.emplace_back("These are read off checkpoints a tenth of the training apart, and are not tested.");
  return table;
}

std::string comparison_note(const Comparison& comparison) {
  return fmt::format(
      "Medians over seeds, with their range; a failed run counts as the worst. Verdicts are at the 5% level over all "
      "{} test(s).",
      comparison.tests);
}

}  // namespace

std::vector<Table> comparison_tables(const Comparison& comparison) {
  const Metric metric(comparison.metric);
  std::vector<Table> tables;
  for (const CaseComparison& subject : comparison.problems) {
    tables.push_back(verdict_table(subject, comparison, metric));
    if (!subject.comparisons.empty() && metric.is_error()) tables.push_back(cost_table(subject, metric));
  }
  return tables;
}

std::string to_terminal(const Comparison& comparison, std::size_t width) {
  std::string text;
  for (const Table& table : comparison_tables(comparison)) text += to_terminal(table, width) + "\n";
  return text + comparison_note(comparison);
}

std::string to_html(const Comparison& comparison) {
  std::string text;
  for (const Table& table : comparison_tables(comparison)) text += to_html(table);
  return text + "<p>" + comparison_note(comparison) + "</p>";
}

}  // namespace pdetrial::results
