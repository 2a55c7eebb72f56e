#pragma once

#include "results/figures/fields.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {

/// Samples the stored solution of each label's best variant among one case's runs, and the reference. It takes the seed
/// with the median error. Only built-in methods are sampled: a report never runs a user's code.
results::SampledCase sample_case(const results::Group& runs, const results::Merged& merged);

}  // namespace pdetrial::harness
