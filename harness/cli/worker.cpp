#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

#include "harness/cli/commands.hpp"
#include "harness/executors/messages.hpp"

namespace pdetrial::harness {
namespace {

class Server {
 public:
  explicit Server(std::function<void(const Reply&)> send) : send_(std::move(send)) {}

  void serve(const Request& request) {
    Reply reply;
    try {
      reply.record = record_of(request);
    } catch (const std::system_error& error) {
      reply.error = error.what();
    } catch (const std::exception& error) {
      reply.record = unsuccessful(request, Status::failed, error.what());
    }
    std::fflush(stdout);
    send_(reply);
  }

 private:
  results::Record record_of(const Request& request) {
    const Observer observer{.on_notice = [](const std::string& line) { fmt::print(stderr, "{}\n", line); },
                            .on_progress = [&](double fraction, const std::string&) { send_({.progress = fraction}); }};
    const Host host{.memory = &memory_,
                    .solving = [&] { send_({.solving = memory_.megabytes_left_out()}); },
                    .solved = [&] { send_({.solved = true}); }};
    const auto prepared =
        cases_.load(stored_problem(request.plan, request.folder), request.plan.parameters, request.folder);
    return execute(request, *prepared, Method(request.plan.source, observer), observer, host).record;
  }

  std::function<void(const Reply&)> send_;
  LastCase cases_;
  MemoryMeter memory_;
};

}  // namespace

void worker_command(const fs::path& log) {
  setpgid(0, 0);
  std::thread([] {
    pollfd input{.fd = STDIN_FILENO, .events = 0, .revents = 0};
    while (poll(&input, 1, -1) <= 0) continue;
    kill(0, SIGKILL);
  }).detach();
  FILE* replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  Server server([&](const Reply& reply) {
    fmt::print(replies, "{}\n", to_line(reply));
    std::fflush(replies);
  });
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that prints survive a crash
  keep_freed_memory();
  for (std::string line; std::getline(std::cin, line);) {
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(file, stream);
    close(file);
    server.serve(request_in(line));
  }
  kill(0, SIGKILL);
  std::abort();
}

}  // namespace pdetrial::harness
