#pragma once

#include <filesystem>

#include "results/record.hpp"

namespace pdetrial::harness {

/// The cores that this process may use, by its affinity and by the quotas of its control groups.
int usable_cores();
/// The least quota, in cores, of the groups in `membership` (the text of /proc/self/cgroup) and of those above them.
std::optional<double> cgroup_quota(const std::string& membership, const std::filesystem::path& root = "/sys/fs/cgroup");

/// A record's `machine`, less the threads and the concurrent runs.
results::Json machine_description();

/// Lets a run reuse the memory that it frees. On large grids, fresh pages from the system cost a quarter of the time.
void keep_freed_memory();
/// Gives freed memory back, and starts a new peak for `peak_megabytes`.
void reset_peak_memory();
/// The most that this process, or one of its finished children, has had in memory.
double peak_megabytes();
/// What the process group that `process` leads has in memory now.
double megabytes_in_use(int process);

}  // namespace pdetrial::harness
