#include "results/tables/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/statistics/uncertainty.hpp"

namespace pdetrial::results {
namespace {

/// Unlike `matching`, it leaves out the runs that lack a field.
Group having(const Group& records, const Filter& filter) {
  return filtered(matching(records, filter), [&](const Record& run) {
    return std::ranges::all_of(filter, [&](const auto& entry) { return is_set(field(run, entry.first)); });
  });
}

/// Whether a caveat, or the errors' uncertainties, could turn "lower is below factor times than" either way.
bool is_in_doubt(const Group& lower, const Group& than, const Metric& metric, double factor) {
  if (!metric.is_error()) return false;
  if (!can_all_be_ranked(lower) || !can_all_be_ranked(than)) return true;
  BoundedSample limit = bounds_of(than, metric);
  for (Sample* ends : {&limit.lowest, &limit.highest}) {
    for (double& value : *ends) value *= factor;
  }
  return overlap(bounds_of(lower, metric), limit) ||
         (mostly_has(lower, Caveat::rounding) && mostly_has(than, Caveat::rounding));
}

/// The ratio of each comparison that a claim asks for, and how many were left out.
std::pair<Sample, int> ratios_of(const Claim& claim, const Group& records) {
  const Metric metric(claim.metric);
  const auto situation = [&](const Record& run) {
    std::vector<Value> key{run.case_name};
    for (const std::string& path : claim.across) key.push_back(field(run, path));
    return key;
  };
  Sample ratios;
  int left_out = 0;
  for (const auto& entry : group_by(matching(filtered(records, &Record::counts), claim.where), situation)) {
    for (const auto& lower : group_by(having(entry.second, claim.lower), &Record::variant)) {
      for (const auto& than : group_by(having(entry.second, claim.than), &Record::variant)) {
        const Sample ours = sample_of(lower.second, metric);
        const Sample theirs = sample_of(than.second, metric);
        if (ours.empty() || theirs.empty() || lower.first == than.first) continue;
        if (median(ours) == median(theirs) || is_in_doubt(lower.second, than.second, metric, claim.factor)) {
          ++left_out;
        } else {
          ratios.push_back(median(ours) / median(theirs));
        }
      }
    }
  }
  return {ratios, left_out};
}

std::pair<std::string, std::string> judge(const Claim& claim, const Group& records) {
  if (claim.undecidable) return {"cannot be judged", *claim.undecidable};
  const auto [ratios, left_out] = ratios_of(claim, records);
  const std::string aside =
      left_out > 0 ? fmt::format("; {} left out, where the error says nothing of the method", left_out) : "";
  if (ratios.empty()) return {"cannot be judged", "no runs to compare" + aside};
  const auto borne_out = std::ranges::count_if(ratios, [&](double ratio) { return ratio < claim.factor; });
  const auto seeds =
      group_by(filtered(records, [](const Record& run) { return run.seed.has_value(); }), &Record::seed).size();
  std::string verdict = "cannot be judged";
  if (4 * borne_out >= 3 * std::ssize(ratios)) verdict = "holds";
  if (2 * borne_out <= std::ssize(ratios)) verdict = "does not hold";
  return {
      verdict,
      fmt::format("true in {} of {} comparisons, with {} seed(s); median ratio of {} {:.2g} (from {:.2g} to {:.2g}){}",
                  borne_out, ratios.size(), seeds, claim.metric, median(ratios), std::ranges::min(ratios),
                  std::ranges::max(ratios), aside)};
}

}  // namespace

Table judge_claims(const std::vector<Claim>& claims, const Group& records) {
  Table table{.name = "claims",
              .title = "The claims, judged",
              .key_columns = 3,
              .columns = {{"", "claim"}, {"", "verdict"}, {"", "evidence"}}};
  for (const Claim& claim : claims) {
    const auto [verdict, evidence] = judge(claim, records);
    table.rows.push_back({{.text = claim.text}, {.text = verdict}, {.text = evidence}});
  }
  return table;
}

}  // namespace pdetrial::results
