#pragma once

#include "results/statistics/samples.hpp"

/// How far the errors in records may be from the true ones.
namespace pdetrial::results {

/// The values of a metric over seeds, as in `sample_of`, each at both ends of its uncertainty.
struct BoundedSample {
  Sample lowest;
  Sample highest;
};

/// Only errors are uncertain. A record without `error.uncertainty` has its reference's own error in its place. Metrics
/// other than the relative L2 error are taken to be uncertain by the same share as it is.
BoundedSample bounds_of(const Group& runs, const Metric& metric);

/// Whether the medians could be in either order, or equal.
bool overlap(const BoundedSample& one, const BoundedSample& other);

}  // namespace pdetrial::results
