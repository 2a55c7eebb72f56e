#pragma once

#include "harness/host/machine.hpp"
#include "harness/runs/prepared_case.hpp"
#include "harness/runs/request.hpp"

namespace pdetrial::harness {

struct RunOptions {
  /// The method's options. `time_limit` and `memory_limit` need a worker, which `solve` provides.
  Settings settings{};
  std::uint64_t seed = 0;
  /// How often the run is clocked. The median counts.
  int repeats = 1;
  /// Handed to the method as it is.
  Json extra = Json::object();
  /// Points at which the record notes the solution.
  std::vector<std::vector<double>> probes{};
};

struct Run {
  results::Record record;
  /// Null unless the run succeeded.
  std::shared_ptr<const solvers::Solution> solution{};
};

/// Solves a case and scores the solution, on the calling thread. It prints nothing, stores no result, and leaves the
/// process's settings as they were. Whatever goes wrong in the method ends up in the record. Throws InputError on bad
/// options, and Cancelled when the observer asks.
Run run(const problems::Case& subject, const Method& method, const RunOptions& options = {},
        const Observer& observer = {});

/// Checks the options, and makes the run's request. It has no folder.
Request request_for(const problems::Case& subject, const Method& method, const RunOptions& options);

/// What a process that exists for its runs adds to them.
struct Host {
  /// Without one, the record has no `memory_mb`.
  MemoryMeter* memory = nullptr;
  /// These two enclose the method's own work, on which alone a run's limits bear.
  std::function<void()> solving{};
  std::function<void()> solved{};
};

/// As `run`, for a request. It also writes the files that the request asks for, and throws std::system_error where it
/// cannot.
Run execute(const Request& request, const PreparedCase& prepared, const Method& method, const Observer& observer,
            const Host& host = {});

/// The record of a run that gave no solution.
results::Record unsuccessful(const Request& request, Status status, const std::string& message);

}  // namespace pdetrial::harness
