#include "harness/executors/slurm.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <regex>
#include <span>
#include <sstream>

#include "core/error.hpp"
#include "harness/executors/local.hpp"
#include "harness/executors/messages.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"

namespace pdetrial::harness {
namespace {

/// Slurm has turned a job down because the user, the account or the QOS has too many in the queue.
class QueueFull : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `clusters` is empty for the local one. The user's defaults for squeue would filter our jobs out of its answer.
std::string ask_slurm(Command command, const std::string& clusters) {
  Variables variables{{"SBATCH_CLUSTERS", unset}, {"SLURM_CLUSTERS", unset}};
  for (const auto& entry : inherited_variables()) {
    if (entry.first.starts_with("SQUEUE_")) variables[entry.first] = unset;
  }
  if (!clusters.empty()) command.insert(command.begin() + 1, "--clusters=" + clusters);
  Finished finished;
  try {
    finished = run_command(command, {}, variables);
  } catch (const std::system_error& error) {
    throw InputError("Slurm's commands are needed here: {}", error.what());
  }
  if (finished.status == 0) return finished.output;
  const std::string failure = fmt::format("{} {}: {}", command[0], describe_exit(finished.status), finished.errors);
  if (finished.errors.find("MaxSubmit") != std::string::npos) throw QueueFull(failure);
  throw std::runtime_error(failure);
}

/// Where the user's environment sends new jobs.
std::string chosen_clusters() {
  const std::string for_sbatch = environment("SBATCH_CLUSTERS");
  return for_sbatch.empty() ? environment("SLURM_CLUSTERS") : for_sbatch;
}

/// Newest first.
std::vector<fs::path> array_folders(const results::Store& store) {
  std::error_code no_folder;
  std::vector<fs::path> folders(fs::directory_iterator(store.folder() / "slurm", no_folder), {});
  std::erase_if(folders, [](const fs::path& folder) { return !fs::exists(folder / "task.sh"); });
  std::ranges::sort(folders, std::greater(),
                    [](const fs::path& folder) { return fs::last_write_time(folder / "task.sh"); });
  return folders;
}

std::string text_or_nothing(const fs::path& file) { return fs::exists(file) ? TextFile::read(file).text : ""; }

/// Slurm forgets a job within minutes of its end. Its last words in the task's output remain.
std::string how_it_ended(const fs::path& task_file, const Queue& queue) {
  const fs::path output_file = fs::path(task_file).replace_extension(".out");
  const std::string output = text_or_nothing(output_file);
  const auto remembered = queue.ended.find(task_file);
  const std::string state = remembered == queue.ended.end() ? "" : remembered->second;
  if (state == "TIMEOUT" || output.find("DUE TO TIME LIMIT") != std::string::npos)
    return "ended as TIMEOUT; raise time or lower runs_per_task in [slurm]";
  if (state == "OUT_OF_MEMORY" || std::regex_search(output, std::regex("oom.kill")))
    return "ended as OUT_OF_MEMORY; raise memory in [slurm]";
  return fmt::format("ended{}; {}", state.empty() ? "" : " as " + state,
                     fs::exists(output_file) ? "its output is in " + output_file.string() : "it left no output");
}

std::vector<Request> read_task(const fs::path& task_file) {
  std::vector<Request> requests;
  std::istringstream lines(TextFile::read(task_file).text);
  for (std::string line; std::getline(lines, line);) requests.push_back(request_in(line));
  return requests;
}

/// Indices run from 0 to MaxArraySize - 1, and `max_array_tasks` may lower the count further.
std::size_t array_limit() {
  const std::string clusters = chosen_clusters();  // scontrol takes only one
  const std::string configuration =
      ask_slurm({"scontrol", "show", "config"}, clusters == "all" ? "" : clusters.substr(0, clusters.find(',')));
  std::size_t limit = 1001;
  std::smatch match;
  if (std::regex_search(configuration, match, std::regex(R"(MaxArraySize\s*=\s*(\d+))"))) limit = std::stoul(match[1]);
  if (std::regex_search(configuration, match, std::regex(R"(max_array_tasks=(\d+))")))
    limit = std::min(limit, std::stoul(match[1]));
  if (limit == 0) throw InputError("this cluster allows no job arrays: its MaxArraySize is 0");
  return limit;
}

void submit_array(const std::vector<Request>& requests, std::span<const std::vector<std::size_t>> tasks,
                  const results::Store& store, const SlurmSettings& settings, const Observer& observer) {
  std::random_device random;
  const std::string name = fmt::format("pdetrial-{:08x}{:08x}", random(), random());
  const fs::path folder = fs::absolute(store.folder()) / "slurm" / name;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    std::string lines;
    for (const std::size_t i : tasks[task]) lines += to_line(requests[i]) + "\n";
    write_file(folder / fmt::format("{}.jsonl", task), lines);
  }
  if (!chosen_clusters().empty()) write_file(folder / "clusters", chosen_clusters());
  write_file(folder / "task.sh",
             fmt::format("#!/bin/sh\nexec {} task . \"$SLURM_ARRAY_TASK_ID\"\n", shell_word(program_path())));
  const std::string throttle = settings.max_running.empty() ? "" : "%" + settings.max_running;
  Command command{"sbatch",
                  "--parsable",
                  "--job-name=" + name,
                  fmt::format("--array=0-{}{}", tasks.size() - 1, throttle),
                  "--nodes=1",
                  "--ntasks=1",
                  "--chdir=" + folder.string(),
                  "--output=%a.out",
                  "--open-mode=append"};
  for (const auto& [flag, value] : {std::pair("partition", settings.partition),
                                    {"account", settings.account},
                                    {"qos", settings.qos},
                                    {"time", settings.time},
                                    {"mem", settings.memory},
                                    {"cpus-per-task", settings.cpus}}) {
    if (!value.empty()) command.push_back(fmt::format("--{}={}", flag, value));
  }
  if (!settings.gpus.empty() && settings.gpus != "0") command.push_back("--gres=gpu:" + settings.gpus);
  command.push_back(folder / "task.sh");
  std::string answer;
  try {
    answer = ask_slurm(command, chosen_clusters());
  } catch (const QueueFull&) {
    fs::remove_all(folder);
    throw;
  }
  observer.say("Submitted job {} with {} task(s)", answer.substr(0, answer.find_first_of(";\n")), tasks.size());
}

}  // namespace

double slurm_seconds(const std::string& time) {
  if (std::regex_match(time, std::regex("UNLIMITED|INFINITE|-1", std::regex::icase))) return 0;
  std::smatch match;
  if (!std::regex_match(time, match, std::regex(R"((?:(\d{1,6})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?)"))) {
    throw InputError("the [slurm] time '{}' is not one of M, M:S, H:M:S, D-H, D-H:M, D-H:M:S and UNLIMITED", time);
  }
  const auto part = [&](int i) { return match[i].matched ? std::stod(match[i]) : 0; };
  return match[1].matched || match[4].matched ? 86400 * part(1) + 3600 * part(2) + 60 * part(3) + part(4)
                                              : 60 * part(2) + part(3);
}

std::vector<std::vector<std::size_t>> pack(const std::vector<Request>& requests, const SlurmSettings& settings) {
  constexpr double usual_seconds = 600;
  const double limit = settings.time.empty() ? 0 : slurm_seconds(settings.time);
  const double seconds = limit > 0 ? std::min(usual_seconds, limit / 4) : usual_seconds;
  const std::optional<int> count = settings.runs_per_task;
  const double capacity = count ? *count : seconds;
  std::vector<std::vector<std::size_t>> tasks;
  double load = 0;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const double cost = count ? 1 : requests[i].repeats * expected_seconds(requests[i].plan);
    if (tasks.empty() || load + cost > capacity) {
      tasks.emplace_back();
      load = 0;
    }
    tasks.back().push_back(i);
    load += cost;
  }
  return tasks;
}

Queue read_queue(const results::Store& store) {
  std::map<std::string, std::vector<std::string>> names_by_clusters;
  for (const fs::path& folder : array_folders(store))
    names_by_clusters[text_or_nothing(folder / "clusters")].push_back(folder.filename());
  // Any state that is not known to be final may still run.
  const std::set<std::string> final_states{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                           "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  Queue queue;
  for (const auto& [clusters, names] : names_by_clusters) {
    std::istringstream lines(ask_slurm({"squeue", "--all", "--noheader", "--array", "--states=all", "--format=%j %K %T",
                                        fmt::format("--name={}", fmt::join(names, ","))},
                                       clusters));
    for (std::string line; std::getline(lines, line);) {
      std::string name;
      std::string task;
      std::string state;
      if (!(std::istringstream(line) >> name >> task >> state)) continue;  // "CLUSTER: NAME" heads each cluster's jobs
      const fs::path task_file = store.folder() / "slurm" / name / (task + ".jsonl");
      if (final_states.contains(state)) {
        queue.ended[task_file] = state;
      } else {
        for (const Request& request : read_task(task_file)) queue.runs.insert(request.plan.id);
      }
    }
  }
  return queue;
}

std::vector<std::string> causes_of_loss(const std::vector<Request>& lost, const Queue& queue,
                                        const results::Store& store) {
  std::set<std::string> unexplained;
  for (const Request& request : lost) unexplained.insert(request.plan.id);
  std::vector<std::string> causes;
  for (const fs::path& folder : array_folders(store)) {
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
      if (unexplained.empty() || file.extension() != ".jsonl") continue;
      std::size_t held = 0;
      for (const Request& request : read_task(file)) held += unexplained.erase(request.plan.id);
      if (held == 0) continue;
      causes.push_back(fmt::format("{} run(s) were lost: task {} of {} {}", held, file.stem().string(),
                                   folder.filename().string(), how_it_ended(file, queue)));
    }
  }
  return causes;
}

std::size_t submit(const std::vector<Request>& requests, const results::Store& store, const SlurmSettings& settings,
                   const Observer& observer) {
  const auto tasks = pack(requests, settings);
  std::size_t largest = tasks.empty() ? 1 : array_limit();
  for (std::size_t first = 0; first < tasks.size();) {
    const std::size_t count = std::min(largest, tasks.size() - first);
    try {
      submit_array(requests, std::span(tasks).subspan(first, count), store, settings, observer);
      first += count;
    } catch (const QueueFull&) {
      // Each task counts as a job, and an array that does not fit is turned down whole.
      if (count == 1) return tasks[first].front();
      largest = count / 2;
    }
  }
  return requests.size();
}

void run_task(const fs::path& array_folder, const std::string& task, const Observer& observer) {
  const results::Store store(fs::canonical(array_folder).parent_path().parent_path());
  std::vector<Request> requests = read_task(array_folder / (task + ".jsonl"));
  std::erase_if(requests, [&](const Request& request) { return fs::exists(store.record_path(request.plan.id)); });
  for (const Request& request : requests) {
    // Code that changed while the task waited would store its results under the old id.
    const results::MethodSource& source = request.plan.source;
    if (source.is_built_in() && find_method(source.name).source() != source)
      throw InputError("pdetrial was rebuilt after this task was submitted; run the study again");
  }
  run_locally(requests, store, 1, observer);
}

}  // namespace pdetrial::harness
