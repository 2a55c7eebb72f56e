#include "harness/methods/outside/outside_method.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <ranges>

#include "core/files.hpp"
#include "core/mapping.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/machine.hpp"
#include "harness/host/process.hpp"
#include "harness/methods/outside/protocol.hpp"

namespace pdetrial::harness::outside {
namespace {

using results::MethodSource;
using solvers::Option;

Variables variables_for(const fs::path& folder) {
  Variables variables{{"PYTHONPATH", shared_file("python").string() +
                                         (environment("PYTHONPATH").empty() ? "" : ":" + environment("PYTHONPATH"))},
                      {"PYTHONDONTWRITEBYTECODE", "1"}};
  variables.merge(allocator_variables());
  if (fs::exists(folder / ".venv")) variables["PATH"] = (folder / ".venv/bin").string() + ":" + environment("PATH");
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"})
    variables[name] = std::to_string(omp_get_max_threads());
  return variables;
}

Command command_of(const MethodSource& source) {
  const fs::path own = fs::path(source.folder) / ".venv/bin/python";
  Command command = source.command;
  std::ranges::replace(command, std::string("$PYTHON"), (fs::exists(own) ? own : tool("python")).string());
  return command;
}

Process start(const MethodSource& source) try {
  const fs::path folder = source.folder;
  return Process(command_of(source), folder, variables_for(folder));
} catch (const std::system_error& error) {
  throw RunError(Status::failed, error.what());
}

/// The running command, which is asked for its solution's values.
class Conversation final : public solvers::Solution {
 public:
  /// `patience` is the most seconds to wait for any answer that is off the clock.
  Conversation(const MethodSource& source, Observer observer, int unknowns, double patience)
      : process_(start(source)), observer_(std::move(observer)), unknowns_(unknowns), patience_(patience) {}

  ~Conversation() override { process_.finish(0.5); }

  /// Waits until the method is ready, and makes sure that it knows all that the problem needs.
  void greet(const solvers::Problem& problem, const solvers::Monitor& run) const {
    const Json ready = expect("ready", run);
    if (const Json& version = field_of(ready, "protocol"); version != protocol_version) {
      throw RunError(Status::failed, fmt::format("the method speaks protocol {}, and this pdetrial speaks {}",
                                                 dump(version), protocol_version));
    }
    const Json& listed = field_of(ready, "features");
    for (const auto& [name, reason] : features_needed_by(problem)) {
      if (std::find(listed.begin(), listed.end(), name) == listed.end())
        solvers::unsupported(fmt::format("{}, and the method does not list '{}' among its features", reason, name));
    }
  }

  void send(const Json& message) const { check(process_.write_line(dump(message), patience_), "reading its input"); }

  /// The next message. Throws the RunError that the method reports, or that its silence or its end amounts to.
  [[nodiscard]] Json receive(double seconds, const std::string& activity, const solvers::Monitor& run) const {
    constexpr double longest_wait = 0.05;
    const solvers::Monitor clock;
    for (std::string line;;) {
      const Process::Event event = process_.read_line(line, std::min(seconds - clock.seconds(), longest_wait));
      run.stop_if_cancelled();
      if (event == Process::Event::timeout && clock.seconds() < seconds) continue;
      check(event, activity);
      Json message = parse_message(line);
      if (message.is_null()) {
        observer_.say("{}", line);
      } else if (message["type"] == "unsupported" || message["type"] == "failed") {
        throw RunError(message["type"] == "failed" ? Status::failed : Status::unsupported,
                       message["message"].is_string() ? message["message"] : "no reason given");
      } else {
        return message;
      }
    }
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): some answers only acknowledge
  Json expect(const std::string& type, const solvers::Monitor& run = solvers::Monitor()) const {
    Json message = receive(patience_, fmt::format("'{}' was awaited", type), run);
    if (message["type"] != type)
      throw RunError(Status::failed, fmt::format("the method sent {} where '{}' was due", dump(message["type"]), type));
    return message;
  }

  [[nodiscard]] Matrix evaluate(const Matrix& points, const std::vector<problems::Expr>& jets) const override {
    const std::scoped_lock one_question_at_a_time(mutex_);
    send({{"type", "evaluate"}, {"points", rows_of(points)}});
    const Matrix values = values_in(expect("values"), points.rows(), unknowns_);
    return Matrix::NullaryExpr(points.rows(), std::ssize(jets),
                               [&](Index i, Index j) { return values(i, jets[j].index()); });
  }

  [[nodiscard]] int max_order() const override { return 0; }

  [[nodiscard]] Json save() const override {
    const ScratchFolder scratch;
    const fs::path file = scratch.path() / "state";
    send({{"type", "save"}, {"path", file}});
    expect("saved");
    if (!fs::exists(file)) return {};
    const std::string bytes = TextFile::read(file).text;
    return {{"state", Json::binary({bytes.begin(), bytes.end()})}, {"task", task}};
  }

  /// The "solve" message, which is sent again with a saved state.
  Json task;

 private:
  void check(Process::Event event, const std::string& activity) const {
    if (event == Process::Event::timeout) {
      process_.finish(0);
      throw RunError(Status::timeout, "the method did not answer in time while " + activity);
    }
    if (event == Process::Event::closed)
      throw RunError(Status::failed,
                     fmt::format("the command {} while {}", describe_exit(process_.finish(1)), activity));
  }

  mutable Process process_;
  mutable std::mutex mutex_;
  Observer observer_;
  int unknowns_;
  double patience_;
};

class OutsideMethod final : public solvers::Method {
 public:
  OutsideMethod(MethodSource source, const Observer& observer)
      : source_(std::move(source)), observer_{.on_notice = observer.on_notice} {}

  [[nodiscard]] solvers::MethodInfo info() const override {
    std::vector<Option> options{solvers::grid_option(32.0)};
    const auto declare = [&](const std::string& name, const solvers::Value& fallback, const char* help) {
      if (const auto* flag = std::get_if<bool>(&fallback)) return options.push_back(Option::flag(name, *flag, help));
      const bool takes_anything = !std::holds_alternative<double>(fallback);
      options.push_back({.name = name,
                         .help = help,
                         .fallback = fallback,
                         .numbers = Option::Numbers::real,
                         .lowest = -HUGE_VAL,
                         .any_word = takes_anything,
                         .true_or_false = takes_anything});
    };
    const solvers::Settings own = source_.options.value_or(Settings());
    if (own.contains("grid")) options[0].fallback = own.at("grid");
    for (const auto& [name, fallback] : own) {
      if (name != "grid") declare(name, fallback, "declared by the method");
    }
    // A method that declares nothing is handed any of the usual options, and has its own defaults.
    for (const char* name :
         {"layers", "width", "optimizer", "steps", "epochs", "batch", "learning_rate", "activation", "precision",
          "engine", "device", "order", "degree", "points", "boundary_points", "initial_points", "time_steps"}) {
      if (own.empty()) declare(name, {}, "handed to the command");
    }
    return {.name = source_.name,
            .summary = source_.summary.value_or("An outside command"),
            .seeded = source_.seeded.value_or(true),
            .classical = source_.classical.value_or(false),
            .options = options};
  }

  void complete(const solvers::Problem& /*problem*/, solvers::Options& /*options*/) const override {}

  /// Only the running command can say.
  void require_support(const solvers::Problem& /*problem*/, const solvers::Options& /*options*/) const override {}

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    // A method that is told to stop at max_seconds gets some grace to finish its step.
    const double limit = 1.5 * task.options.find("max_seconds").value_or(HUGE_VAL) + 3;
    const double patience = std::max(30.0, std::min(limit, task.options.find("time_limit").value_or(HUGE_VAL)));
    std::shared_ptr<Conversation> method;
    double startup = 0;
    monitor.off_clock([&] {
      const solvers::Monitor clock;
      method = std::make_shared<Conversation>(source_, observer_, task.problem.unknown_count(), patience);
      method->greet(task.problem, monitor);
      startup = clock.seconds();
      method->task = {{"type", "solve"},
                      {"protocol", protocol_version},
                      {"problem", describe(task.problem)},
                      {"options", json_of(task.options.values())},
                      {"extra", Json::parse(task.extra)},
                      {"seed", task.seed}};
    });
    method->send(method->task);
    while (true) {
      const Json message = method->receive(limit - monitor.seconds(), "solving", monitor);
      if (message["type"] == "solved") {
        solvers::Outcome outcome = outcome_in(message);
        outcome.solution = method;
        outcome.startup_seconds = startup;
        return outcome;
      }
      if (message["type"] == "setup_done") {
        monitor.end_setup();
      } else if (message["type"] == "checkpoint") {
        monitor.off_clock([&] { monitor.checkpoint(checkpoint_in(message), *method); });
        method->send({{"type", "continue"}, {"seconds", monitor.seconds()}});
      } else {
        throw RunError(Status::failed, fmt::format("the method sent {} while solving", dump(message["type"])));
      }
    }
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const solvers::Problem& problem,
                                                              const Json& saved) const override {
    const ScratchFolder scratch;
    const auto& bytes = saved.at("state").get_binary();
    write_file(scratch.path() / "state", std::string(bytes.begin(), bytes.end()));
    const auto method = std::make_shared<Conversation>(source_, observer_, problem.unknown_count(), HUGE_VAL);
    method->greet(problem, solvers::Monitor());
    Json message = method->task = saved.at("task");
    message.update({{"type", "load"}, {"path", scratch.path() / "state"}});
    method->send(message);
    method->expect("loaded");
    return method;
  }

 private:
  MethodSource source_;
  Observer observer_;
};

}  // namespace

std::unique_ptr<solvers::Method> make_method(const MethodSource& source, const Observer& observer) {
  return std::make_unique<OutsideMethod>(source, observer);
}

}  // namespace pdetrial::harness::outside
