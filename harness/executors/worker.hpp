#pragma once

#include "harness/host/process.hpp"
#include "harness/runs/request.hpp"

namespace pdetrial::harness {

/// A process, `pdetrial worker`, that does runs and is held to their limits. It stays alive between runs, and is
/// started again after a crash. It leads its own process group, which ends with it.
class Worker {
 public:
  /// `folder` is the output folder of its requests.
  explicit Worker(const fs::path& folder);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// A crash, or passing the time or memory limit, gives a record too. What the run printed goes to its log. Nothing
  /// where the run was interrupted, by the observer or by a signal to the worker.
  std::optional<results::Record> run(const Request& request, const Observer& observer);

 private:
  std::optional<results::Record> await(const Request& request, const Observer& observer);
  /// Of a worker that has ended by itself.
  std::optional<results::Record> record_of_crash(const Request& request);
  /// Kills a run that has passed a limit, and gives its record.
  std::optional<results::Record> enforce_limits(const Request& request, double seconds, double scorer_megabytes);
  void keep_log(results::Record& record) const;
  /// Returns the worker's exit status.
  int stop();

  fs::path folder_;
  fs::path log_;
  std::optional<Process> process_;
};

}  // namespace pdetrial::harness
