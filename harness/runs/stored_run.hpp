#pragma once

#include "harness/runs/run.hpp"

namespace pdetrial::harness {

/// Unless `trusted`, it refuses to run a command or library that this user has never run, or whose files have changed.
/// Throws InputError on that, and where the run has no stored solution.
std::shared_ptr<const solvers::Solution> load_solution(const results::Record& record, const problems::Case& subject,
                                                       const fs::path& folder, bool trusted,
                                                       const Observer& observer = {});

struct StoredRun : Run {
  std::shared_ptr<const PreparedCase> prepared;
};

/// The record in a file of an output folder's runs/, with its case and its solution. `trusted` is as above.
StoredRun load_run(const fs::path& record_file, bool trusted, const Observer& observer = {});

/// Throws InputError, with the record's status and message, unless it succeeded.
void require_success(const results::Record& record);

}  // namespace pdetrial::harness
