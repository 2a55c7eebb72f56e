#pragma once

#include <map>
#include <set>

#include "harness/runs/request.hpp"
#include "results/records/store.hpp"

/// Job arrays. Each is a folder slurm/NAME with a file of requests for each task, and NAME is its job name too. The
/// folder is written before `sbatch` is called, so whatever Slurm has of ours can be found again by name.
namespace pdetrial::harness {

/// A study's [slurm] table. Slurm reads the texts, and has its own default for each that is empty.
struct SlurmSettings {
  std::string partition{};
  std::string account{};
  std::string qos{};
  std::string time{};
  std::string memory{};
  std::string cpus{};
  std::string gpus{};
  std::string max_running{};
  std::optional<int> runs_per_task{};
};

struct Queue {
  /// The ids of the runs in tasks that are waiting or running.
  std::set<std::string> runs;
  /// The final state of the tasks that Slurm still remembers, by their file of requests.
  std::map<fs::path, std::string> ended;
};

/// Throws where Slurm does not answer, since a guess could submit a run twice. Ask this before reading the records, or
/// a task that ends in between looks lost.
Queue read_queue(const results::Store& store);

/// A line for each task that was the last to hold some of these runs: how it ended, and what would help.
std::vector<std::string> causes_of_loss(const std::vector<Request>& lost, const Queue& queue,
                                        const results::Store& store);

/// Packs the requests into tasks and submits them, in as many arrays as the cluster's limit asks for. Returns how many
/// of the requests, from the first, went in before the user's limit on submitted jobs was reached.
std::size_t submit(const std::vector<Request>& requests, const results::Store& store, const SlurmSettings& settings,
                   const Observer& observer);

/// What one task does: the runs of its file that have no record yet.
void run_task(const fs::path& array_folder, const std::string& task, const Observer& observer);

/// A time limit as sbatch reads it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. No limit is 0.
double slurm_seconds(const std::string& time);

/// The indices of the requests in each task: `runs_per_task` of them, or else about ten minutes' worth, and at most a
/// quarter of the time limit.
std::vector<std::vector<std::size_t>> pack(const std::vector<Request>& requests, const SlurmSettings& settings);

}  // namespace pdetrial::harness
