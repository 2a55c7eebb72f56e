#include "results/comparison.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "problems/error.hpp"
#include "results/cost_curve.hpp"
#include "results/uncertainty.hpp"

namespace pdetrial::results {
namespace {

Json or_null(const std::optional<double>& value) { return value && std::isfinite(*value) ? Json(*value) : Json(); }

struct Variant {
  std::string name;
  Group runs;
  /// Its runs on every grid.
  Group series;
  Sample values;
  BoundedSample bounds;

  [[nodiscard]] const Json& first() const { return *runs[0]; }
  [[nodiscard]] bool seeded() const { return !field(first(), "seed").is_null(); }
  [[nodiscard]] bool has_caveat(std::string_view caveat) const { return mostly_has(runs, caveat); }
};

std::vector<Variant> variants_of(const Group& records, const std::string& metric) {
  const auto groups = group_by(records, [](const Json& run) { return series_of(run, {"grid"}); });
  std::vector<Variant> variants;
  for (const auto& series : groups) {
    for (const auto& [name, runs] : group_by_field(series.second, "variant")) {
      if (Sample values = sample_of(runs, metric); !values.empty())
        variants.push_back({name, runs, series.second, std::move(values), bounds_of(runs, metric)});
    }
  }
  return variants;
}

Json summary_of(const Variant& variant) {
  Json caveats = Json::array();
  for (const Caveat& caveat : caveats_among(variant.runs)) caveats.push_back(caveat.name);
  return {{"variant", variant.name},
          {"caveats", caveats},
          {"uncertainty", or_null(median(variant.bounds.highest) - median(variant.values))},
          {"runs", variant.values.size()},
          {"failed", std::ranges::count(variant.values, HUGE_VAL)},
          {"median", or_null(median(variant.values))},
          {"least", or_null(std::ranges::min(variant.values))},
          {"greatest", or_null(std::ranges::max(variant.values))},
          {"seconds", or_null(median_of(variant.runs, "time.total"))}};
}

/// Both at the lesser of their own costs, which both have measured.
Json at_equal_cost(const Variant& ours, const Variant& baseline, const std::string& cost, const std::string& metric) {
  const auto our_cost = median_of(ours.runs, cost);
  const auto their_cost = median_of(baseline.runs, cost);
  if (!our_cost || !their_cost) return {};
  const CostCurve our_curve(ours.runs, ours.series, cost, metric);
  const CostCurve their_curve(baseline.runs, baseline.series, cost, metric);
  // Half of an even number of seeds is not a majority, so the cost is that of the upper middle run.
  const auto middle = [&](const Variant& variant) {
    Sample costs = sample_of(variant.runs, cost);
    std::ranges::sort(costs);
    return costs[costs.size() / 2];
  };
  // Times this close differ by noise, and a cut between them would set one side back by a whole checkpoint.
  if (const auto [less, more] = std::minmax(*our_cost, *their_cost); cost == "time.total" && more < 1.1 * less) {
    return {
        {"cost", more}, {"error", or_null(median(ours.values))}, {"baseline_error", or_null(median(baseline.values))}};
  }
  double budget = std::min(middle(ours), middle(baseline));
  if (!our_curve.error_at(budget) || !their_curve.error_at(budget)) budget = std::max(middle(ours), middle(baseline));
  return {{"cost", budget},
          {"error", or_null(our_curve.error_at(budget))},
          {"baseline_error", or_null(their_curve.error_at(budget))}};
}

/// The time that each takes to the higher of their two errors.
Json to_equal_error(const Variant& ours, const Variant& baseline, const std::string& metric) {
  const double error = std::max(quantile(ours.values, 0.75), quantile(baseline.values, 0.75));
  if (std::isinf(error)) return {};
  return {
      {"error", error},
      {"seconds", or_null(CostCurve(ours.runs, ours.series, "time.total", metric).cost_of(error))},
      {"baseline_seconds", or_null(CostCurve(baseline.runs, baseline.series, "time.total", metric).cost_of(error))}};
}

Json best_classical(const Variant& ours, const std::vector<Variant>& all) {
  const auto budget = median_of(ours.runs, "time.total");
  const Variant* best = nullptr;
  bool any = false;
  for (const Variant& other : all) {
    if (field(other.first(), "classical") != true) continue;
    any = true;
    const auto seconds = median_of(other.runs, "time.total");
    if (budget && seconds && *seconds <= *budget && (best == nullptr || median(other.values) < median(best->values)))
      best = &other;
  }
  if (best != nullptr) return summary_of(*best);
  return {{"variant", nullptr}, {"message", any ? "no classical run was as quick" : "no classical method was run"}};
}

Json flags_of(const Variant& ours, const Variant& baseline) {
  Group both = ours.runs;
  both.insert(both.end(), baseline.runs.begin(), baseline.runs.end());
  Json flags = Json::array();
  for (const std::string& what : unequal_conditions(both)) flags.push_back("times come from different " + what);
  return flags;
}

/// The verdict where no test can give one.
std::optional<std::string> plain_verdict(const Variant& ours, const Variant& baseline, const std::string& metric) {
  const auto either_has = [&](std::string_view name) { return ours.has_caveat(name) || baseline.has_caveat(name); };
  const auto both_have = [&](std::string_view name) { return ours.has_caveat(name) && baseline.has_caveat(name); };
  const bool overlapping = overlap(ours.bounds, baseline.bounds);
  if (metric.starts_with("error")) {
    if (either_has("lift") || either_has("constant")) return "nothing to learn";
    if (both_have("rounding")) return "both at rounding";
    if (both_have("unresolved") || (either_has("unresolved") && overlapping)) return "unresolved";
  }
  if (ours.seeded() || baseline.seeded()) return std::nullopt;
  // A deterministic method's clock is not: one time for each shows only a wide gap.
  const double ratio = median(ours.values) / median(baseline.values);
  if (metric.starts_with("time.") && ratio > 0.5 && ratio < 2) return "no clear difference";
  if (median(ours.values) == median(baseline.values)) return "equal";
  if (overlapping) return "no clear difference";
  return ratio < 1 ? "better" : "worse";
}

TestResult test_of(const Sample& ours, bool ours_seeded, const Sample& theirs, bool theirs_seeded) {
  if (ours_seeded && theirs_seeded) return rank_test(ours, theirs);
  if (ours_seeded) return sign_test(ours, median(theirs));
  TestResult result = sign_test(theirs, median(ours));
  result.lower = !result.lower;
  return result;
}

/// Tests with each value at the end of its uncertainty that speaks against the difference.
TestResult test_of(const Variant& ours, const Variant& baseline) {
  const bool lower = median(ours.values) < median(baseline.values);
  TestResult result = test_of(lower ? ours.bounds.highest : ours.bounds.lowest, ours.seeded(),
                              lower ? baseline.bounds.lowest : baseline.bounds.highest, baseline.seeded());
  if (result.lower != lower || overlap(ours.bounds, baseline.bounds)) result.p = 1;
  return result;
}

const Variant* baseline_for(const Variant& ours, const std::vector<const Variant*>& candidates) {
  return std::ranges::min(candidates, {}, [&](const Variant* candidate) {
    return std::pair(field(candidate->first(), "options.grid") != field(ours.first(), "options.grid"),
                     median(candidate->values));
  });
}

/// Fills in the verdicts that wait for the adjustment over all tests. `tests` is in the order of the entries with a
/// `test`.
void judge(Json& problems, const std::vector<TestResult>& tests) {
  std::vector<double> p_values;
  std::vector<double> least_values;
  for (const TestResult& test : tests) {
    p_values.push_back(test.p);
    least_values.push_back(test.least_p);
  }
  const std::vector<double> adjusted = holm(p_values);
  const std::vector<double> least_adjusted = holm(least_values);
  std::size_t i = 0;
  for (Json& problem : problems) {
    for (Json& entry : problem["comparisons"]) {
      if (entry["test"].is_null()) continue;
      const TestResult& test = tests[i];
      entry.update({{"p", test.p}, {"p_adjusted", adjusted[i]}, {"p_exact", test.exact}});
      if (adjusted[i] <= significance) {
        entry["verdict"] = test.lower ? "better" : "worse";
      } else {
        entry["verdict"] = least_adjusted[i] > significance ? "too few seeds" : "no clear difference";
      }
      ++i;
    }
  }
}

}  // namespace

Json compare(const Group& records, const std::string& baseline, const std::string& metric, int resamples) {
  if (metric == "loss" || metric.starts_with("residual."))
    throw InputError("nothing is ranked by {}: it can be small for a wrong solution", metric);
  if (std::ranges::none_of(records, [&](const Json* run) { return number(*run, metric).has_value(); })) {
    throw InputError(
        "no run has a number for '{}'; try error.relative_l2, error.l2, error.rms, error.max or time.total", metric);
  }
  const auto is_baseline = [&](const Json& run) {
    return run.at("label") == baseline || run.at("variant") == baseline;
  };
  if (those(records, is_baseline).empty()) {
    std::vector<std::string> labels;
    for (const auto& entry : group_by_field(records, "label")) labels.push_back(entry.first);
    throw InputError("{}", unknown_name("baseline", baseline, labels));
  }
  Json problems = Json::array();
  std::vector<TestResult> tests;
  for (const auto& [hash, runs] : group_by_field(records, "problem_hash")) {
    Json& problem = problems.emplace_back(Json{{"problem", runs[0]->at("case")},
                                               {"problem_hash", hash},
                                               {"comparisons", Json::array()},
                                               {"unsupported", Json::array()}});
    for (const auto& entry : group_by_field(those(runs, std::not_fn(counts)), "label"))
      problem["unsupported"].push_back(entry.first);
    const std::vector<Variant> variants = variants_of(runs, metric);
    std::vector<const Variant*> candidates;
    for (const Variant& variant : variants) {
      if (is_baseline(variant.first())) candidates.push_back(&variant);
    }
    if (candidates.empty()) problem["message"] = "the baseline has no result on this problem";
    for (const Variant& ours : variants) {
      if (candidates.empty() || is_baseline(ours.first())) continue;
      const Variant& other = *baseline_for(ours, candidates);
      const auto [low, high] =
          ratio_interval(ours.values, other.values, ours.values.size() + other.values.size() > 2 ? resamples : 1);
      Json& entry = problem["comparisons"].emplace_back(summary_of(ours));
      entry.update({{"baseline", summary_of(other)},
                    {"ratio", or_null(median(ours.values) / median(other.values))},
                    {"interval", {or_null(low), or_null(high)}},
                    {"test", nullptr},
                    {"p", nullptr},
                    {"p_adjusted", nullptr},
                    {"p_exact", nullptr},
                    {"equal_time", at_equal_cost(ours, other, "time.total", metric)},
                    {"equal_evaluations", at_equal_cost(ours, other, "residual_evaluations", metric)},
                    {"equal_error", to_equal_error(ours, other, metric)},
                    {"best_classical", best_classical(ours, variants)},
                    {"flags", flags_of(ours, other)}});
      if (const auto verdict = plain_verdict(ours, other, metric)) {
        entry["verdict"] = *verdict;
      } else {
        entry["test"] = ours.seeded() && other.seeded() ? "rank" : "sign";
        tests.push_back(test_of(ours, other));
      }
    }
  }
  judge(problems, tests);
  return {{"format", format_version},
          {"baseline", baseline},
          {"metric", metric},
          {"tests", tests.size()},
          {"problems", problems}};
}

}  // namespace pdetrial::results
