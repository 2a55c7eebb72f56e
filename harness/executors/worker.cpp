#include "harness/executors/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <thread>

#include "harness/execute.hpp"
#include "harness/executors/interrupt.hpp"
#include "harness/machine.hpp"
#include "problems/error.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {

void serve(const fs::path& log) {
  setpgid(0, 0);
  std::thread([] {
    pollfd input{.fd = STDIN_FILENO, .events = 0, .revents = 0};
    while (poll(&input, 1, -1) <= 0) continue;
    kill(0, SIGKILL);
  }).detach();
  FILE* replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  const auto reply = [&](const Json& message) {
    fmt::print(replies, "{}\n", results::dump(message));
    std::fflush(replies);
  };
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that prints survive a crash
  for (std::string line; std::getline(std::cin, line);) {
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(file, stream);
    close(file);
    try {
      const Json record =
          execute(Json::parse(line), {.progress = [&](double fraction) { reply({{"progress", fraction}}); },
                                      .solving = [&](double megabytes) { reply({{"solving", megabytes}}); },
                                      .solved = [&] { reply({{"solved", true}}); }});
      std::fflush(stdout);
      reply({{"record", record}});
    } catch (const std::system_error& error) {
      reply({{"error", error.what()}});
    }
  }
  kill(0, SIGKILL);
  std::abort();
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

std::optional<Json> Worker::await(const Request& request, const std::function<void(double)>& progress) {
  using solvers::Status;
  const auto option = [&](const char* name) {
    return results::number(request.record.at("options"), name).value_or(HUGE_VAL);
  };
  const double time_limit =
      std::isfinite(option("time_limit")) ? option("time_limit") : request.repeats * 2 * option("max_seconds") + 120;
  // The limits bear on the method alone, and not on loading a reference or scoring.
  std::optional<solvers::Monitor> solving;
  double scorer_megabytes = 0;
  if (!process_) process_.emplace(Command{program_path(), "worker", log_});
  Process& process = *process_;
  process.write_line(results::dump(request), HUGE_VAL);
  for (std::string line; !interrupted();) {
    const Process::Event event = process.read_line(line, 0.05);
    if (event == Process::Event::closed) {
      const int status = stop();
      // A scheduler or a shutdown signals every process, and that is no fault of the run.
      if (status == 128 + SIGTERM || status == 128 + SIGINT || status == 128 + SIGHUP) return std::nullopt;
      return unsuccessful(request, Status::failed,
                          fmt::format("the run {}{}", describe_exit(status),
                                      status == 128 + SIGKILL ? ", perhaps for want of memory" : ""));
    }
    Json message = event == Process::Event::done ? Json::parse(line) : Json::object();
    if (message.contains("record")) return std::move(message["record"]);
    if (message.contains("error")) throw std::runtime_error(message["error"].get<std::string>());
    if (message.contains("progress") && progress) progress(message["progress"]);
    if (message.contains("solving")) {
      solving.emplace();
      scorer_megabytes = message["solving"];
    }
    if (!solving) continue;
    if (solving->seconds() > time_limit) {
      stop();
      return unsuccessful(request, Status::timeout,
                          fmt::format("the run was killed at its time limit of {} s", time_limit));
    }
    if (message.contains("solved")) solving.reset();
    if (const double used =
            solving && std::isfinite(option("memory_limit")) ? megabytes_in_use(process.id()) - scorer_megabytes : 0;
        used > option("memory_limit")) {
      stop();
      Json record = unsuccessful(
          request, Status::failed,
          fmt::format("the run was killed at {:.0f} MB, past its memory limit of {} MB", used, option("memory_limit")));
      record["memory_mb"] = used;
      return record;
    }
  }
  return std::nullopt;
}

void Worker::keep_log(const Request& request, Json& record) const {
  std::error_code missing;
  if (fs::file_size(log_, missing) == 0 || missing) return;
  std::string last;
  std::ifstream stream(log_);
  for (std::string line; std::getline(stream, line);) {
    if (request.folder.empty()) fmt::print(stderr, "{}\n", line);
    if (!line.empty()) last = line;
  }
  if (record["status"] == "failed")
    record["message"] = fmt::format("{}; its log ends: {}", results::text_of(record["message"]), last.substr(0, 300));
  if (request.folder.empty()) {
    fs::remove(log_);
  } else {
    const fs::path kept = results::Store(request.folder).log_path(request.id());
    fs::rename(log_, kept);
    record["log"] = kept.lexically_relative(request.folder);
  }
}

std::optional<Json> Worker::run(const Request& request, const std::function<void(double)>& progress) {
  std::optional<Json> record = await(request, progress);
  // What an outside command has started must not run on beside the next run.
  if (!record || request.record.at("source").contains("command")) stop();
  if (!record || (interrupted() && !results::is_ok(*record))) return std::nullopt;
  keep_log(request, *record);
  return record;
}

}  // namespace pdetrial::harness
