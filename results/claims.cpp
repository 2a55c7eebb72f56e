#include "results/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/uncertainty.hpp"

namespace pdetrial::results {
namespace {

/// Unlike `matching`, it leaves out the runs that lack a field.
Group having(const Group& records, const Json& filter) {
  Group kept = matching(records, filter);
  for (const auto& entry : filter.items())
    kept = those(kept, [&](const Json& run) { return !field(run, entry.key()).is_null(); });
  return kept;
}

/// Whether rounding, or the errors' uncertainties, could turn "lower is below factor times than" either way.
bool is_in_doubt(const Group& lower, const Group& than, const std::string& metric, double factor) {
  if (!metric.starts_with("error")) return false;
  BoundedSample limit = bounds_of(than, metric);
  for (Sample* ends : {&limit.lowest, &limit.highest}) {
    for (double& value : *ends) value *= factor;
  }
  return overlap(bounds_of(lower, metric), limit) || (mostly_has(lower, "rounding") && mostly_has(than, "rounding"));
}

/// The ratio of each comparison that a claim asks for, and how many were left out.
std::pair<Sample, int> ratios_of(const Json& claim, const Group& records) {
  const std::string metric = claim.at("metric");
  const auto situation = [&](const Json& run) {
    Json key = Json::array();
    for (const Json& path : field(claim, "across")) key.push_back(field(run, text_of(path)));
    return std::pair(text_of(run.at("case")), key);
  };
  const auto voided = [&](const Group& runs) {
    return metric.starts_with("error") &&
           !std::ranges::all_of(runs, [](const Json* run) { return can_be_ranked(*run); });
  };
  Sample ratios;
  int left_out = 0;
  for (const auto& entry : group_by(matching(those(records, counts), field(claim, "where")), situation)) {
    for (const auto& lower : group_by_field(having(entry.second, claim.at("lower")), "variant")) {
      for (const auto& than : group_by_field(having(entry.second, claim.at("than")), "variant")) {
        const Sample ours = sample_of(lower.second, metric);
        const Sample theirs = sample_of(than.second, metric);
        if (ours.empty() || theirs.empty() || lower.first == than.first) continue;
        if (voided(lower.second) || voided(than.second) || median(ours) == median(theirs) ||
            is_in_doubt(lower.second, than.second, metric, claim.value("factor", 1.0))) {
          ++left_out;
        } else {
          ratios.push_back(median(ours) / median(theirs));
        }
      }
    }
  }
  return {ratios, left_out};
}

std::pair<std::string, std::string> judge(const Json& claim, const Group& records) {
  if (claim.contains("undecidable")) return {"cannot be judged", claim["undecidable"]};
  const auto [ratios, left_out] = ratios_of(claim, records);
  const std::string aside =
      left_out > 0 ? fmt::format("; {} left out, where the error says nothing of the method", left_out) : "";
  if (ratios.empty()) return {"cannot be judged", "no runs to compare" + aside};
  const auto borne_out =
      std::ranges::count_if(ratios, [&](double ratio) { return ratio < claim.value("factor", 1.0); });
  const auto seeds =
      group_by_field(those(records, [](const Json& run) { return !field(run, "seed").is_null(); }), "seed").size();
  return {
      4 * borne_out >= 3 * std::ssize(ratios) ? "holds"
      : 2 * borne_out <= std::ssize(ratios)   ? "does not hold"
                                              : "cannot be judged",
      fmt::format("true in {} of {} comparisons, with {} seed(s); median ratio of {} {:.2g} (from {:.2g} to {:.2g}){}",
                  borne_out, ratios.size(), seeds, text_of(claim["metric"]), median(ratios), std::ranges::min(ratios),
                  std::ranges::max(ratios), aside)};
}

}  // namespace

Table judge_claims(const Json& claims, const Group& records) {
  Table table{.name = "claims",
              .title = "The claims, judged",
              .key_columns = 3,
              .columns = {{"", "claim"}, {"", "verdict"}, {"", "evidence"}}};
  for (const Json& claim : claims) {
    const auto [verdict, evidence] = judge(claim, records);
    table.rows.push_back({{.text = claim.at("text")}, {.text = verdict}, {.text = evidence}});
  }
  return table;
}

}  // namespace pdetrial::results
