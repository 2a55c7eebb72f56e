#include "harness/executors/slurm.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <regex>
#include <span>
#include <sstream>

#include "harness/executors/local.hpp"
#include "harness/process.hpp"
#include "problems/error.hpp"

namespace pdetrial::harness {
namespace {

std::string ask_slurm(const Command& command) {
  Finished finished;
  try {
    finished = run_command(command);
  } catch (const std::system_error& error) {
    throw InputError("Slurm's commands are needed here: {}", error.what());
  }
  if (finished.status != 0)
    throw std::runtime_error(fmt::format("{} {}: {}", command[0], describe_exit(finished.status), finished.errors));
  return finished.output;
}

std::vector<Request> read_task(const fs::path& array_folder, const std::string& task) {
  std::vector<Request> requests;
  std::istringstream lines(problems::TextFile::read(array_folder / (task + ".jsonl")).text);
  for (std::string line; std::getline(lines, line);) requests.push_back(Json::parse(line));
  return requests;
}

/// Indices run from 0 to MaxArraySize - 1, and `max_array_tasks` may lower the count further.
std::size_t array_limit() {
  const std::string configuration = ask_slurm({"scontrol", "show", "config"});
  std::size_t limit = 1001;
  std::smatch match;
  if (std::regex_search(configuration, match, std::regex(R"(MaxArraySize\s*=\s*(\d+))"))) limit = std::stoul(match[1]);
  if (std::regex_search(configuration, match, std::regex(R"(max_array_tasks=(\d+))")))
    limit = std::min(limit, std::stoul(match[1]));
  if (limit == 0) throw InputError("this cluster allows no job arrays: its MaxArraySize is 0");
  return limit;
}

void submit_array(const std::vector<Request>& requests, std::span<const std::vector<std::size_t>> tasks,
                  const results::Store& store, const Json& settings) {
  std::random_device random;
  const std::string name = fmt::format("pdetrial-{:08x}{:08x}", random(), random());
  const fs::path folder = fs::absolute(store.folder()) / "slurm" / name;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    std::string lines;
    for (const std::size_t i : tasks[task]) lines += results::dump(requests[i]) + "\n";
    results::write_file(folder / fmt::format("{}.jsonl", task), lines);
  }
  results::write_file(folder / "task.sh",
                      fmt::format("#!/bin/sh\nexec {} task . \"$SLURM_ARRAY_TASK_ID\"\n", shell_word(program_path())));
  const std::string throttle = settings.contains("max_running") ? "%" + results::text_of(settings["max_running"]) : "";
  Command command{"sbatch",
                  "--parsable",
                  "--job-name=" + name,
                  fmt::format("--array=0-{}{}", tasks.size() - 1, throttle),
                  "--nodes=1",
                  "--ntasks=1",
                  "--chdir=" + folder.string(),
                  "--output=%a.out",
                  "--open-mode=append"};
  for (const auto& [key, flag] : {std::pair("partition", "partition"),
                                  {"account", "account"},
                                  {"qos", "qos"},
                                  {"time", "time"},
                                  {"memory", "mem"},
                                  {"cpus", "cpus-per-task"}}) {
    if (settings.contains(key)) command.push_back(fmt::format("--{}={}", flag, results::text_of(settings[key])));
  }
  if (settings.contains("gpus") && settings["gpus"] != 0)
    command.push_back("--gres=gpu:" + results::text_of(settings["gpus"]));
  command.push_back(folder / "task.sh");
  const std::string answer = ask_slurm(command);
  fmt::print(stderr, "Submitted job {} with {} task(s)\n", answer.substr(0, answer.find_first_of(";\n")), tasks.size());
}

}  // namespace

double slurm_seconds(const std::string& time) {
  std::smatch match;
  if (!std::regex_match(time, match, std::regex(R"((?:(\d{1,6})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?)"))) {
    throw InputError("the [slurm] time '{}' is not one of M, M:S, H:M:S, D-H, D-H:M and D-H:M:S", time);
  }
  const auto part = [&](int i) { return match[i].matched ? std::stod(match[i]) : 0; };
  return match[1].matched || match[4].matched ? 86400 * part(1) + 3600 * part(2) + 60 * part(3) + part(4)
                                              : 60 * part(2) + part(3);
}

std::vector<std::vector<std::size_t>> pack(const std::vector<Request>& requests, const Json& settings) {
  const double limit =
      settings.contains("time") ? slurm_seconds(results::text_of(settings["time"])) : 0;  // 0 is no limit
  const auto count = results::number(settings, "runs_per_task");
  const double capacity = count ? *count : limit > 0 ? std::min(600.0, limit / 4) : 600;
  std::vector<std::vector<std::size_t>> tasks;
  double load = 0;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const double cost = count ? 1 : requests[i].repeats * expected_seconds(requests[i].record);
    if (tasks.empty() || load + cost > capacity) {
      tasks.emplace_back();
      load = 0;
    }
    tasks.back().push_back(i);
    load += cost;
  }
  return tasks;
}

std::set<std::string> queued_runs(const results::Store& store) {
  std::vector<std::string> names;
  std::error_code no_folder;
  for (const fs::path& folder : fs::directory_iterator(store.folder() / "slurm", no_folder))
    names.push_back(folder.filename());
  std::set<std::string> ids;
  if (names.empty()) return ids;
  std::istringstream lines(ask_slurm({"squeue", "--all", "--noheader", "--array", "--states=all", "--format=%j %K %T",
                                      fmt::format("--name={}", fmt::join(names, ","))}));
  // Any state that is not known to be final may still run.
  const std::set<std::string> ended{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  for (std::string name, task, state; lines >> name >> task >> state;) {
    if (ended.contains(state)) continue;
    for (const Request& request : read_task(store.folder() / "slurm" / name, task)) ids.insert(request.id());
  }
  return ids;
}

void submit(const std::vector<Request>& requests, const results::Store& store, const Json& settings) {
  const auto tasks = pack(requests, settings);
  const std::size_t limit = tasks.empty() ? 1 : array_limit();
  for (std::size_t first = 0; first < tasks.size(); first += limit) {
    submit_array(requests, std::span(tasks).subspan(first, std::min(limit, tasks.size() - first)), store, settings);
  }
}

void run_task(const fs::path& array_folder, const std::string& task) {
  const results::Store store(fs::canonical(array_folder).parent_path().parent_path());
  std::vector<Request> requests = read_task(array_folder, task);
  std::erase_if(requests, [&](const Request& request) { return fs::exists(store.record_path(request.id())); });
  for (const Request& request : requests) {
    // Code that changed while the task waited would store its results under the old id.
    const Json& source = request.record.at("source");
    if (is_built_in(source) && find_method(source.at("name")) != source)
      throw InputError("pdetrial was rebuilt after this task was submitted; run the study again");
  }
  run_locally(requests, store, 1);
}

}  // namespace pdetrial::harness
