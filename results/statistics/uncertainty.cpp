#include "results/statistics/uncertainty.hpp"

#include <algorithm>

namespace pdetrial::results {
namespace {

double uncertainty_of(const Record& run, const Metric& metric, double value) {
  if (!metric.is_error() || !run.is_ok()) return 0;
  const ErrorNorms& norms = metric.norms_in(run);
  const double uncertainty = norms.uncertainty.value_or(run.reference ? run.reference->error : 0);
  if (metric.is_relative()) return uncertainty;
  const double relative = norms.relative_l2.value_or(0);
  if (relative == 0) return uncertainty * norms.reference_rms.value_or(0);
  const double share = uncertainty / relative;
  return value * (metric.is_squared() ? share * (2 + share) : share);
}

}  // namespace

BoundedSample bounds_of(const Group& runs, const Metric& metric) {
  BoundedSample bounds;
  for (const Record* run : runs) {
    for (const double value : sample_of({run}, std::cref(metric))) {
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

}  // namespace pdetrial::results
