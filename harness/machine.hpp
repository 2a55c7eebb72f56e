#pragma once

#include <filesystem>

#include "harness/process.hpp"
#include "results/record.hpp"

namespace pdetrial::harness {

/// The cores that this process may use, by its affinity, the quotas of its control groups and what Slurm gave it.
int usable_cores();
/// The least quota, in cores, of the groups in `membership` (the text of /proc/self/cgroup) and of those above them.
std::optional<double> cgroup_quota(const std::string& membership, const std::filesystem::path& root = "/sys/fs/cgroup");

/// A record's `machine`, less the threads and the concurrent runs.
results::Json machine_description();

/// Lets a run reuse the memory that it frees. On large grids, fresh pages from the system cost a quarter of the time.
void keep_freed_memory();
/// The variables that do the same for another program.
Variables allocator_variables();
/// Gives freed memory back, and starts a new peak for `peak_megabytes`.
void reset_peak_memory();
/// What this process has in memory, once it has given back what it freed.
double megabytes_held();
/// The most that this process has had in memory beside `not_counted`, or that one of its children has had.
double peak_megabytes(double not_counted = 0);
/// What the process group that `process` leads has in memory now.
double megabytes_in_use(int process);

}  // namespace pdetrial::harness
