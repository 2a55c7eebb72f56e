#pragma once

#include "harness/runs/run.hpp"
#include "results/figures/fields.hpp"
#include "results/records/store.hpp"

namespace pdetrial::harness {

/// Samples the stored solution of each label's best variant among one case's runs, and the reference. It takes the seed
/// with the median error. Only built-in methods are sampled: a report never runs a user's code.
results::SampledCase sample_case(const results::Group& runs, const results::Results& results, const Observer& observer);

/// One successful run beside its reference: as a field, or as a curve if the problem has one axis.
results::Figure figure_of(const PreparedCase& prepared, const Run& run, const Observer& observer = {});

}  // namespace pdetrial::harness
