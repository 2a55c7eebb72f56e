#include "harness/host/machine.hpp"

#include <hwy/targets.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "harness/host/installation.hpp"

namespace pdetrial::harness {
namespace {

constexpr int never_trim = std::numeric_limits<int>::max();

/// What follows "KEY:" in a file of /proc.
std::string entry_of(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
  }
  return "";
}

double megabytes_of(const fs::path& status, std::string_view key) {
  return std::strtod(entry_of(status, key).c_str(), nullptr) / 1024;
}

/// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit reads "max" or -1.
std::optional<double> quota_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

/// Once the process has given back what it freed.
double megabytes_held() {
  malloc_trim(0);
  return megabytes_of("/proc/self/status", "VmRSS");
}

const char* vector_target() {
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) return "AVX-512";
  return (hwy::SupportedTargets() & HWY_AVX2) != 0 ? "AVX2" : "baseline";
}

}  // namespace

std::optional<double> cgroup_quota(const std::string& membership, const fs::path& root) {
  std::optional<double> least;
  std::istringstream lines(membership);
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_in(root / controllers / group)) least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

int usable_cores() {
  static const int cores = [] {
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    // Not every cluster binds a task to the cores that it gives it. The first is only set by --cpus-per-task.
    for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
      if (const long given = std::strtol(environment(name).c_str(), nullptr, 10); given > 0)
        count = static_cast<int>(std::min<long>(count, given));
    }
    std::ostringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    return std::clamp(static_cast<int>(cgroup_quota(membership.str()).value_or(count)), 1, count);
  }();
  return cores;
}

results::Machine machine_description() {
  static const results::Machine description = [] {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    // Records get published, so the host is told apart without being named.
    return results::Machine{.cpu = entry_of("/proc/cpuinfo", "model name"),
                            .host = digest(host.data()).substr(0, 8),
                            .cores = usable_cores(),
                            .vector_target = vector_target()};
  }();
  return description;
}

void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, never_trim);
}

Variables allocator_variables() {
  return {{"MALLOC_MMAP_MAX_", "0"}, {"MALLOC_TRIM_THRESHOLD_", std::to_string(never_trim)}};
}

void MemoryMeter::start() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

void MemoryMeter::leave_out(const std::function<void()>& work) {
  const double before = megabytes_held();
  work();
  left_out_ = std::max(0.0, megabytes_held() - before);
}

double MemoryMeter::peak_megabytes() const {
  rusage finished{};
  getrusage(RUSAGE_CHILDREN, &finished);
  double peak =
      std::max(megabytes_of("/proc/self/status", "VmHWM") - left_out_, static_cast<double>(finished.ru_maxrss) / 1024);
  std::ifstream running("/proc/thread-self/children");
  for (std::string child; running >> child;)
    peak = std::max(peak, megabytes_of(fs::path("/proc") / child / "status", "VmHWM"));
  return peak;
}

double megabytes_in_use(int process) {
  double total = 0;
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator("/proc", ignored)) {
    const auto id = static_cast<int>(std::strtol(folder.filename().c_str(), nullptr, 10));
    if (id > 0 && getpgid(id) == process) total += megabytes_of(folder / "status", "VmRSS");
  }
  return total;
}

}  // namespace pdetrial::harness
