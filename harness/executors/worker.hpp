#pragma once

#include "harness/process.hpp"
#include "harness/request.hpp"

namespace pdetrial::harness {

/// The body of a worker process: a request on each line of standard input, its record on standard output, and all
/// prints in `log`. It leads its own process group, and kills that group when its input closes.
[[noreturn]] void serve(const fs::path& log);

/// The other end: a worker process that stays alive between runs, and is started again after a crash.
class Worker {
 public:
  /// `log` is a file of its own, on the file system of the requests' folder.
  explicit Worker(fs::path log) : log_(std::move(log)) {}
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// A crash, or passing the time or memory limit, gives a record too. Nothing where the run was interrupted.
  /// What the run printed goes to its log in the request's folder or, with no folder, to standard error.
  std::optional<Json> run(const Request& request, const std::function<void(double)>& progress = {});

 private:
  std::optional<Json> await(const Request& request, const std::function<void(double)>& progress);
  void keep_log(const Request& request, Json& record) const;
  /// Returns the worker's exit status.
  int stop();

  fs::path log_;
  std::optional<Process> process_;
};

}  // namespace pdetrial::harness
