#include "results/statistics/comparison.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "results/records/variants.hpp"
#include "results/statistics/cost_curve.hpp"
#include "results/statistics/uncertainty.hpp"

namespace pdetrial::results {
namespace {

struct Variant {
  Group runs;
  /// Its runs on every grid.
  Group series;
  Sample values;
  BoundedSample bounds;
  VariantSummary summary{};

  [[nodiscard]] const Record& first() const { return *runs[0]; }
  [[nodiscard]] bool seeded() const { return first().seed.has_value(); }
};

VariantSummary summary_of(const Variant& variant) {
  return {.variant = variant.first().variant,
          .caveats = caveats_among(variant.runs),
          .runs = static_cast<int>(variant.values.size()),
          .failed = static_cast<int>(std::ranges::count(variant.values, HUGE_VAL)),
          .median = median(variant.values),
          .least = std::ranges::min(variant.values),
          .greatest = std::ranges::max(variant.values),
          .uncertainty = median(variant.bounds.highest) - median(variant.values),
          .seconds = median_of(variant.runs, seconds_of)};
}

std::vector<Variant> variants_of(const Group& records, const Metric& metric) {
  std::vector<Variant> variants;
  for (const auto& series : group_by(records, series_over_grids)) {
    for (const auto& [name, runs] : group_by(series.second, &Record::variant)) {
      Sample values = sample_of(runs, metric);
      if (values.empty()) continue;
      Variant& variant = variants.emplace_back(runs, series.second, std::move(values), bounds_of(runs, metric));
      variant.summary = summary_of(variant);
    }
  }
  return variants;
}

/// Both at the lesser of their own costs, which both have measured.
std::optional<AtEqualCost> at_equal_cost(const Variant& ours, const Variant& baseline, Cost cost,
                                         const Metric& metric) {
  const auto our_cost = median_of(ours.runs, measure_of(cost));
  const auto their_cost = median_of(baseline.runs, measure_of(cost));
  if (!our_cost || !their_cost) return std::nullopt;
  // Times this close differ by noise, and a cut between them would set one side back by a whole checkpoint.
  if (const auto [less, more] = std::minmax(*our_cost, *their_cost); cost == Cost::seconds && more < 1.1 * less)
    return AtEqualCost{more, finite_median(ours.values), finite_median(baseline.values)};
  const CostCurve our_curve(ours.runs, ours.series, cost, metric);
  const CostCurve their_curve(baseline.runs, baseline.series, cost, metric);
  // Half of an even number of seeds is not a majority, so the cost is that of the upper middle run.
  const auto middle = [&](const Variant& variant) {
    Sample costs = sample_of(variant.runs, measure_of(cost));
    std::ranges::sort(costs);
    return costs[costs.size() / 2];
  };
  double budget = std::min(middle(ours), middle(baseline));
  if (!our_curve.error_at(budget) || !their_curve.error_at(budget)) budget = std::max(middle(ours), middle(baseline));
  return AtEqualCost{budget, our_curve.error_at(budget), their_curve.error_at(budget)};
}

/// The time that each takes to the higher of their two errors.
std::optional<AtEqualError> at_equal_error(const Variant& ours, const Variant& baseline, const Metric& metric) {
  const double error = std::max(quantile(ours.values, 0.75), quantile(baseline.values, 0.75));
  if (std::isinf(error)) return std::nullopt;
  const auto seconds = [&](const Variant& variant) {
    return CostCurve(variant.runs, variant.series, Cost::seconds, metric).cost_of(error);
  };
  return AtEqualError{error, seconds(ours), seconds(baseline)};
}

BestClassical best_classical(const Variant& ours, const std::vector<Variant>& all) {
  BestClassical best{.message = "no classical method was run"};
  for (const Variant& other : all) {
    if (!other.first().classical) continue;
    best.message = "no classical run was as quick";
    const bool is_as_quick = other.summary.seconds && other.summary.seconds <= ours.summary.seconds;
    if (is_as_quick && (!best.summary || other.summary.median < best.summary->median)) best.summary = other.summary;
  }
  return best;
}

std::vector<std::string> flags_of(const Variant& ours, const Variant& baseline) {
  Group both = ours.runs;
  both.insert(both.end(), baseline.runs.begin(), baseline.runs.end());
  std::vector<std::string> flags;
  for (const std::string& what : unequal_conditions(both)) flags.push_back("times come from different " + what);
  return flags;
}

/// The verdict where no test can give one.
std::optional<Verdict> plain_verdict(const Variant& ours, const Variant& baseline, const Metric& metric) {
  const auto either_has = [&](Caveat caveat) {
    return mostly_has(ours.runs, caveat) || mostly_has(baseline.runs, caveat);
  };
  const auto both_have = [&](Caveat caveat) {
    return mostly_has(ours.runs, caveat) && mostly_has(baseline.runs, caveat);
  };
  const bool overlapping = overlap(ours.bounds, baseline.bounds);
  if (metric.is_error()) {
    if (either_has(Caveat::lift) || either_has(Caveat::constant)) return Verdict::nothing_to_learn;
    if (both_have(Caveat::rounding)) return Verdict::both_at_rounding;
    if (both_have(Caveat::unresolved) || (either_has(Caveat::unresolved) && overlapping)) return Verdict::unresolved;
  }
  if (ours.seeded() || baseline.seeded()) return std::nullopt;
  // A deterministic method's time still varies, and one time for each shows only a wide gap.
  const double ratio = ours.summary.median / baseline.summary.median;
  if (metric.is_time() && ratio > 0.5 && ratio < 2) return Verdict::no_clear_difference;
  if (ours.summary.median == baseline.summary.median) return Verdict::equal;
  if (overlapping) return Verdict::no_clear_difference;
  return ratio < 1 ? Verdict::better : Verdict::worse;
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

const Variant& baseline_for(const Variant& ours, const std::vector<const Variant*>& candidates) {
  return *std::ranges::min(candidates, {}, [&](const Variant* candidate) {
    return std::pair(candidate->first().number("grid") != ours.first().number("grid"), candidate->summary.median);
  });
}

/// A duel whose verdict, if it has a test, waits for the adjustment over all tests.
struct OpenDuel {
  Duel duel;
  std::optional<TestResult> result{};
};

OpenDuel duel_of(const Variant& ours, const Variant& baseline, const std::vector<Variant>& all, const Metric& metric,
                 int resamples) {
  Duel duel{ours.summary};
  duel.baseline = baseline.summary;
  duel.ratio = ours.summary.median / baseline.summary.median;
  const auto [low, high] =
      ratio_interval(ours.values, baseline.values, duel.runs + duel.baseline.runs > 2 ? resamples : 1);
  duel.interval = {low, high};
  duel.equal_time = at_equal_cost(ours, baseline, Cost::seconds, metric);
  duel.equal_evaluations = at_equal_cost(ours, baseline, Cost::residual_evaluations, metric);
  duel.equal_error = at_equal_error(ours, baseline, metric);
  duel.best_classical = best_classical(ours, all);
  duel.flags = flags_of(ours, baseline);
  if (const auto verdict = plain_verdict(ours, baseline, metric)) {
    duel.verdict = *verdict;
    return {duel};
  }
  duel.test = ours.seeded() && baseline.seeded() ? Test::rank : Test::sign;
  return {duel, test_of(ours, baseline)};
}

/// `tests` is in the order of the duels that have one.
void judge(Comparison& comparison, const std::vector<TestResult>& tests) {
  std::vector<double> p_values;
  std::vector<double> least_values;
  for (const TestResult& test : tests) {
    p_values.push_back(test.p);
    least_values.push_back(test.least_p);
  }
  const std::vector<double> adjusted = holm(p_values);
  const std::vector<double> least_adjusted = holm(least_values);
  std::size_t i = 0;
  for (CaseComparison& subject : comparison.problems) {
    for (Duel& duel : subject.comparisons) {
      if (!duel.test) continue;
      duel.p = tests[i].p;
      duel.p_adjusted = adjusted[i];
      duel.p_exact = tests[i].exact;
      if (adjusted[i] <= significance) {
        duel.verdict = tests[i].lower ? Verdict::better : Verdict::worse;
      } else {
        duel.verdict = least_adjusted[i] > significance ? Verdict::too_few_seeds : Verdict::no_clear_difference;
      }
      ++i;
    }
  }
  comparison.tests = static_cast<int>(tests.size());
}

bool is_named(const Record& run, const std::string& name) { return run.label == name || run.variant == name; }

void require_comparable(const Group& records, const std::string& baseline, const Metric& metric) {
  if (metric.is_residual())
    throw InputError("nothing is ranked by {}: it can be small for a wrong solution", metric.path());
  if (std::ranges::none_of(records, [&](const Record* run) { return metric(*run).has_value(); })) {
    throw InputError(
        "no run has a number for '{}'; try error.relative_l2, error.l2, error.rms, error.max or time.total",
        metric.path());
  }
  if (std::ranges::any_of(records, [&](const Record* run) { return is_named(*run, baseline); })) return;
  std::vector<std::string> labels;
  for (const auto& entry : group_by(records, &Record::label)) labels.push_back(entry.first);
  throw InputError("{}", unknown_name("baseline", baseline, labels));
}

}  // namespace

Comparison compare(const Group& records, const std::string& baseline, const Metric& metric, int resamples) {
  require_comparable(records, baseline, metric);
  Comparison comparison{.baseline = baseline, .metric = metric.path()};
  std::vector<TestResult> tests;
  for (const auto& [hash, runs] : group_by(records, &Record::problem_hash)) {
    CaseComparison& subject = comparison.problems.emplace_back(runs[0]->case_name, hash);
    for (const auto& entry : group_by(filtered(runs, std::not_fn(&Record::counts)), &Record::label))
      subject.unsupported.push_back(entry.first);
    const std::vector<Variant> variants = variants_of(runs, metric);
    std::vector<const Variant*> baselines;
    std::vector<const Variant*> rivals;
    for (const Variant& variant : variants) {
      std::vector<const Variant*>& side = is_named(variant.first(), baseline) ? baselines : rivals;
      side.push_back(&variant);
    }
    if (baselines.empty()) {
      subject.message = "the baseline has no result on this problem";
      continue;
    }
    const auto meet = [&](const Variant* ours) {
      return duel_of(*ours, baseline_for(*ours, baselines), variants, metric, resamples);
    };
    for (auto& met : map_in_parallel(rivals, meet)) {
      OpenDuel open = met.get();
      subject.comparisons.push_back(std::move(open.duel));
      if (open.result) tests.push_back(*open.result);
    }
  }
  judge(comparison, tests);
  return comparison;
}

}  // namespace pdetrial::results
