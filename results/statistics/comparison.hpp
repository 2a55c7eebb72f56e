#pragma once

#include "results/statistics/samples.hpp"

/// Who wins, and by how much. docs/fairness.md gives each field's meaning.
namespace pdetrial::results {

inline constexpr double significance = 0.05;

enum class Verdict : std::uint8_t {
  better,
  worse,
  equal,
  no_clear_difference,
  too_few_seeds,
  nothing_to_learn,
  unresolved,
  both_at_rounding,
};

enum class Test : std::uint8_t { rank, sign };

/// A variant's values of the metric, over its seeds. Infinity stands for a failed run.
struct VariantSummary {
  std::string variant{};
  std::set<Caveat> caveats{};
  int runs = 0;
  int failed = 0;
  double median = 0;
  double least = 0;
  double greatest = 0;
  double uncertainty = 0;
  std::optional<double> seconds{};
};

struct AtEqualCost {
  double cost;
  std::optional<double> error;
  std::optional<double> baseline_error;
};

struct AtEqualError {
  double error;
  std::optional<double> seconds;
  std::optional<double> baseline_seconds;
};

/// The best classical variant that took no longer or, with none, why not.
struct BestClassical {
  std::optional<VariantSummary> summary{};
  std::string message{};
};

/// One variant against the baseline.
struct Duel : VariantSummary {
  VariantSummary baseline{};
  Verdict verdict = Verdict::no_clear_difference;
  double ratio = 0;
  std::array<double, 2> interval{};
  /// Nothing where the verdict needs no test.
  std::optional<Test> test{};
  std::optional<double> p{};
  std::optional<double> p_adjusted{};
  std::optional<bool> p_exact{};
  std::optional<AtEqualCost> equal_time{};
  std::optional<AtEqualCost> equal_evaluations{};
  std::optional<AtEqualError> equal_error{};
  BestClassical best_classical{};
  std::vector<std::string> flags{};
};

struct CaseComparison {
  std::string problem;
  std::string problem_hash;
  std::vector<Duel> comparisons{};
  /// The labels that do not apply.
  std::vector<std::string> unsupported{};
  std::string message{};
};

struct Comparison {
  int format = format_version;
  std::string baseline;
  std::string metric;
  int tests = 0;
  std::vector<CaseComparison> problems{};
};

/// Holds each variant against the baseline, within each problem hash. `baseline` is a label or a variant; a variant
/// meets the baseline's best variant on the same grid, or its best of all. Lower values of `metric` are better.
/// Throws InputError on a baseline or metric that no run has.
Comparison compare(const Group& records, const std::string& baseline, const Metric& metric, int resamples = 4000);

Json to_json(const Comparison& comparison);
std::string_view name_of(Verdict verdict);

}  // namespace pdetrial::results
