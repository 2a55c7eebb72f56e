#pragma once

#include <functional>

#include "harness/request.hpp"

namespace pdetrial::harness {

struct RunListeners {
  std::function<void(double fraction)> progress{};
  /// These two enclose the method's own work, on which alone a run's limits bear. The first is told how much of the
  /// process's memory is the scorer's.
  std::function<void(double scorer_megabytes)> solving{};
  std::function<void()> solved{};
};

/// Does a run in this process, and stores its solution if the request has a folder. Whatever goes wrong in the method
/// ends up in the record. Throws std::system_error where a file cannot be written.
Json execute(const Request& request, const RunListeners& listeners = {});

/// The record of a run that gave no solution.
Json unsuccessful(const Request& request, solvers::Status status, const std::string& message);

/// A stored record's solution. Unless `trusted`, it refuses to run a command or library that this user has never run,
/// or whose files have changed.
std::shared_ptr<const solvers::Solution> load_solution(const Json& record, const problems::Case& subject,
                                                       const fs::path& folder, bool trusted = false);

}  // namespace pdetrial::harness
