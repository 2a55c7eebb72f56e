#include "harness/executors/worker.hpp"

#include <csignal>
#include <fstream>
#include <random>

#include "harness/executors/messages.hpp"
#include "harness/host/installation.hpp"
#include "harness/runs/run.hpp"
#include "results/records/store.hpp"

namespace pdetrial::harness {

using results::Record;

Worker::Worker(const fs::path& folder)
    : folder_(folder), log_(results::Store(folder).log_path(fmt::format(".worker-{:08x}", std::random_device()()))) {
  fs::create_directories(log_.parent_path());
}

Worker::~Worker() {
  stop();
  std::error_code ignored;
  fs::remove(log_, ignored);
}

int Worker::stop() {
  if (!process_) return 0;
  kill(-process_->id(), SIGKILL);
  const int status = process_->finish(0);
  process_.reset();
  return status;
}

std::optional<Record> Worker::record_of_crash(const Request& request) {
  const int status = stop();
  // A scheduler or a shutdown signals every process, and that is no fault of the run.
  if (status == 128 + SIGTERM || status == 128 + SIGINT || status == 128 + SIGHUP) return std::nullopt;
  return unsuccessful(request, Status::failed,
                      fmt::format("the run {}{}", describe_exit(status),
                                  status == 128 + SIGKILL ? ", perhaps for want of memory" : ""));
}

std::optional<Record> Worker::enforce_limits(const Request& request, double seconds, double scorer_megabytes) {
  const results::RunPlan& plan = request.plan;
  const double usual_limit = request.repeats * 2 * plan.number("max_seconds").value_or(HUGE_VAL) + 120;
  if (const double limit = plan.number("time_limit").value_or(usual_limit); seconds > limit) {
    stop();
    return unsuccessful(request, Status::timeout, fmt::format("the run was killed at its time limit of {} s", limit));
  }
  const std::optional<double> limit = plan.number("memory_limit");
  const double used = limit ? megabytes_in_use(process_->id()) - scorer_megabytes : 0;
  if (!limit || used <= *limit) return std::nullopt;
  stop();
  Record record =
      unsuccessful(request, Status::failed,
                   fmt::format("the run was killed at {:.0f} MB, past its memory limit of {} MB", used, *limit));
  record.memory_mb = used;
  return record;
}

std::optional<Record> Worker::await(const Request& request, const Observer& observer) {
  if (!process_) process_.emplace(Command{program_path(), "worker", log_});
  process_->write_line(to_line(request), HUGE_VAL);
  // The limits bear on the method alone, and not on loading a reference or scoring.
  std::optional<solvers::Monitor> solving;
  double scorer_megabytes = 0;
  for (std::string line; !observer.is_cancelled();) {
    const Process::Event event = process_->read_line(line, 0.05);
    if (event == Process::Event::closed) return record_of_crash(request);
    Reply reply = event == Process::Event::done ? reply_in(line) : Reply();
    if (reply.record) return std::move(reply.record);
    if (reply.error) throw std::runtime_error(*reply.error);
    if (reply.progress) observer.show(*reply.progress, request.plan.problem);
    if (reply.solving) {
      solving.emplace();
      scorer_megabytes = *reply.solving;
    }
    if (auto record = solving ? enforce_limits(request, solving->seconds(), scorer_megabytes) : std::nullopt)
      return record;
    if (reply.solved) solving.reset();
  }
  return std::nullopt;
}

void Worker::keep_log(Record& record) const {
  std::error_code missing;
  if (fs::file_size(log_, missing) == 0 || missing) return;
  if (record.status == Status::failed) {
    std::string last;
    std::ifstream stream(log_);
    for (std::string line; std::getline(stream, line);) {
      if (!line.empty()) last = line;
    }
    record.message += "; its log ends: " + last.substr(0, 300);
  }
  const fs::path kept = results::Store(folder_).log_path(record.id);
  fs::rename(log_, kept);
  record.log = kept.lexically_relative(folder_);
}

std::optional<Record> Worker::run(const Request& request, const Observer& observer) {
  std::optional<Record> record = await(request, observer);
  // What an outside command has started must not run on beside the next run.
  if (!record || request.plan.source.is_outside()) stop();
  if (!record || (observer.is_cancelled() && !record->is_ok())) return std::nullopt;
  keep_log(*record);
  return record;
}

}  // namespace pdetrial::harness
