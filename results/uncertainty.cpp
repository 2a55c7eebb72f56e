#include "results/uncertainty.hpp"

#include <algorithm>

namespace pdetrial::results {
namespace {

double uncertainty_of(const Json& run, const std::string& metric, double value) {
  if (!metric.starts_with("error") || !is_ok(run)) return 0;
  const std::string owner = metric.substr(0, metric.rfind('.') + 1);  // "error." or "errors.NAME."
  const double uncertainty = number(run, owner + "uncertainty").value_or(number(run, "reference.error").value_or(0));
  if (metric.ends_with("relative_l2")) return uncertainty;
  const double relative = number(run, owner + "relative_l2").value_or(0);
  if (relative == 0) return uncertainty * number(run, owner + "reference_rms").value_or(0);
  const double share = uncertainty / relative;
  return value * (metric.ends_with("mse") ? share * (2 + share) : share);
}

}  // namespace

BoundedSample bounds_of(const Group& runs, const std::string& metric) {
  BoundedSample bounds;
  for (const Json* run : runs) {
    for (const double value : sample_of({run}, metric)) {
      const double uncertainty = uncertainty_of(*run, metric, value);
      bounds.lowest.push_back(value - uncertainty);
      bounds.highest.push_back(value + uncertainty);
    }
  }
  return bounds;
}

bool overlap(const BoundedSample& one, const BoundedSample& other) {
  return median(one.lowest) <= median(other.highest) && median(other.lowest) <= median(one.highest);
}

bool mostly_has(const Group& runs, std::string_view caveat) {
  const auto has_it = [&](const Json* run) { return std::ranges::count(caveats_of(*run), caveat, &Caveat::name) > 0; };
  return 2 * std::ranges::count_if(runs, has_it) >= std::ssize(runs);
}

}  // namespace pdetrial::results
