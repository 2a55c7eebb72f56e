#include "results/records/mapping.hpp"
#include "results/statistics/comparison.hpp"

namespace pdetrial {

template <>
struct Mapping<results::Verdict> {
  static constexpr std::array names{
      "better",           "worse",      "equal",           "no clear difference", "too few seeds",
      "nothing to learn", "unresolved", "both at rounding"};
};

template <>
struct Mapping<results::Test> {
  static constexpr std::array names{"rank", "sign"};
};

template <>
struct Mapping<results::VariantSummary> {
  static void fields(auto& summary, auto&& field) {
    field("variant", summary.variant);
    field("caveats", summary.caveats);
    field("runs", summary.runs);
    field("failed", summary.failed);
    field("median", summary.median);
    field("least", summary.least);
    field("greatest", summary.greatest);
    field("uncertainty", summary.uncertainty);
    field("seconds", summary.seconds);
  }
};

template <>
struct Mapping<results::AtEqualCost> {
  static void fields(auto& equal, auto&& field) {
    field("cost", equal.cost);
    field("error", equal.error);
    field("baseline_error", equal.baseline_error);
  }
};

template <>
struct Mapping<results::AtEqualError> {
  static void fields(auto& equal, auto&& field) {
    field("error", equal.error);
    field("seconds", equal.seconds);
    field("baseline_seconds", equal.baseline_seconds);
  }
};

template <>
struct Mapping<results::BestClassical> {
  static Json write(const results::BestClassical& best) {
    return best.summary ? json_of(*best.summary) : Json{{"variant", nullptr}, {"message", best.message}};
  }
};

template <>
struct Mapping<results::Duel> {
  static void fields(auto& duel, auto&& field) {
    Mapping<results::VariantSummary>::fields(duel, field);
    field("baseline", duel.baseline);
    field("verdict", duel.verdict);
    field("ratio", duel.ratio);
    field("interval", duel.interval);
    field("test", duel.test);
    field("p", duel.p);
    field("p_adjusted", duel.p_adjusted);
    field("p_exact", duel.p_exact);
    field("equal_time", duel.equal_time);
    field("equal_evaluations", duel.equal_evaluations);
    field("equal_error", duel.equal_error);
    field("best_classical", duel.best_classical);
    field("flags", duel.flags);
  }
};

template <>
struct Mapping<results::CaseComparison> {
  static void fields(auto& subject, auto&& field) {
    field("problem", subject.problem);
    field("problem_hash", subject.problem_hash);
    field("comparisons", subject.comparisons);
    field("unsupported", subject.unsupported);
    field("message", subject.message, Presence::unless_empty);
  }
};

template <>
struct Mapping<results::Comparison> {
  static void fields(auto& comparison, auto&& field) {
    field("format", comparison.format);
    field("baseline", comparison.baseline);
    field("metric", comparison.metric);
    field("tests", comparison.tests);
    field("problems", comparison.problems);
  }
};

Json results::to_json(const Comparison& comparison) { return json_of(comparison); }

std::string_view results::name_of(Verdict verdict) { return name_in_json(verdict); }

}  // namespace pdetrial
