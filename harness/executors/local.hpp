#pragma once

#include "harness/request.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {

/// Runs requests in up to `jobs` workers, never more than there are cores, and stores each record as its run ends.
/// Returns early on an interrupt. Throws where a record cannot be stored.
void run_locally(const std::vector<Request>& requests, const results::Store& store, int jobs,
                 const std::function<void(Json)>& on_record = {});

/// "heat, nangs layers=4, seed 2"
std::string name_of_run(const Json& record);

}  // namespace pdetrial::harness
