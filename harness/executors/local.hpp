#pragma once

#include "harness/runs/request.hpp"
#include "results/records/store.hpp"

namespace pdetrial::harness {

/// Runs requests in up to `jobs` workers, never more than there are cores, and stores each record as its run ends.
/// Returns the records, and returns early if the observer asks. Throws where a record cannot be stored.
results::Records run_locally(const std::vector<Request>& requests, const results::Store& store, int jobs,
                             const Observer& observer);

}  // namespace pdetrial::harness
