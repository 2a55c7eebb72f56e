#pragma once

#include <set>

#include "harness/request.hpp"
#include "results/store.hpp"

/// Job arrays. Each is a folder slurm/NAME with a file of requests for each task, and NAME is its job name too. The
/// folder is written before `sbatch` is called, so whatever Slurm has of ours can be found again by name.
namespace pdetrial::harness {

/// The ids of the runs in tasks that are waiting or running. Throws where Slurm does not answer, since a guess could
/// submit a run twice. Ask this before reading the records, or a task that ends in between looks lost.
std::set<std::string> queued_runs(const results::Store& store);

/// Packs the requests into tasks and submits them, in as many arrays as the cluster's limit asks for.
void submit(const std::vector<Request>& requests, const results::Store& store, const Json& settings);

/// What one task does: the runs of its file that have no record yet.
void run_task(const fs::path& array_folder, const std::string& task);

/// A time limit as sbatch reads it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
double slurm_seconds(const std::string& time);

/// The indices of the requests in each task: `runs_per_task` of them, or else about ten minutes' worth, and at most a
/// quarter of the time limit.
std::vector<std::vector<std::size_t>> pack(const std::vector<Request>& requests, const Json& settings);

}  // namespace pdetrial::harness
