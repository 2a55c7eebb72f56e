#pragma once

#include "results/records/groups.hpp"
#include "results/statistics/statistics.hpp"

/// Numbers over the seeds of a group.
namespace pdetrial::results {

/// One of the functions below, or a `Metric`.
using Measure = std::function<std::optional<double>(const Record&)>;

inline std::optional<double> seconds_of(const Record& run) { return run.time.total; }
inline std::optional<double> relative_error_of(const Record& run) { return run.error.relative_l2; }
inline std::optional<double> rms_error_of(const Record& run) { return run.error.rms; }

/// With infinity for a run that did not succeed. Runs that succeeded without the number, or do not count, are left out.
Sample sample_of(const Group& records, const Measure& measure);

/// Nothing if the sample is empty, or most of its runs failed.
std::optional<double> finite_median(const Sample& sample);

inline std::optional<double> median_of(const Group& records, const Measure& measure) {
  return finite_median(sample_of(records, measure));
}

/// The error by which one case's runs are ranked: the relative one, unless none of them has it.
struct RankingError {
  Measure measure;
  const char* title;
};
RankingError ranking_error(const Group& runs);

/// For each label that has one, the runs of its variant with the least median error.
std::vector<Group> best_variants(const Group& runs);

/// The order at which the error falls towards a grid from the next coarser one.
struct ObservedOrder {
  /// On the finer grid.
  const Record* run;
  double order;
};

/// For one series over grids, from the coarsest to the finest. An error that cannot be ranked gives no order.
std::vector<ObservedOrder> observed_orders(const Group& series);

}  // namespace pdetrial::results
