#pragma once

#include <filesystem>
#include <functional>

#include "harness/host/process.hpp"
#include "results/records/record.hpp"

namespace pdetrial::harness {

/// The cores that this process may use, by its affinity, the quotas of its control groups and what Slurm gave it.
int usable_cores();
/// The least quota, in cores, of the groups in `membership` (the text of /proc/self/cgroup) and of those above them.
std::optional<double> cgroup_quota(const std::string& membership, const std::filesystem::path& root = "/sys/fs/cgroup");

/// A record's `machine`, less the threads and the concurrent runs.
results::Machine machine_description();

/// Lets runs reuse the memory that they free. On large grids, fresh pages from the system cost a quarter of the time.
/// It holds for the whole process, so the library leaves it to the process's owner.
void keep_freed_memory();
/// The variables that do the same for another program.
Variables allocator_variables();
/// Measures runs by the memory of the whole process, so it only suits a process that does nothing else.
class MemoryMeter {
 public:
  /// Does some work, and from then on leaves what that keeps in memory out of the peak.
  void leave_out(const std::function<void()>& work);
  [[nodiscard]] double megabytes_left_out() const { return left_out_; }

  /// Gives freed memory back, and starts a new peak.
  static void start();
  /// The most that this process, or one of its children, has had in memory since then.
  [[nodiscard]] double peak_megabytes() const;

 private:
  double left_out_ = 0;
};

/// What the process group that `process` leads has in memory now.
double megabytes_in_use(int process);

}  // namespace pdetrial::harness
