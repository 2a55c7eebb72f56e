#include "harness/runs/run.hpp"

#include <fmt/ranges.h>
#include <omp.h>

#include "harness/host/installation.hpp"
#include "harness/methods/backward.hpp"
#include "harness/methods/source_files.hpp"
#include "harness/runs/export.hpp"
#include "problems/analysis.hpp"
#include "results/records/store.hpp"
#include "results/statistics/statistics.hpp"

namespace pdetrial::harness {
namespace {

using results::Record;

/// Sets the threads of the calling thread's parallel regions, for as long as it lives.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) { omp_set_num_threads(threads); }
  ~ThreadLimit() { omp_set_num_threads(before_); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int before_ = omp_get_max_threads();
};

/// A method reports 0 for what it has not counted.
std::optional<long> if_counted(long count) { return count > 0 ? std::optional(count) : std::nullopt; }

std::optional<double> if_finite(std::optional<double> value) {
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::vector<results::Probe> probes_of(const Request& request, const problems::Problem& problem,
                                      const solvers::Solution& solution) {
  std::vector<problems::Expr> jets = solvers::values_of(problem.unknown_count());
  for (int unknown = 0; unknown < problem.unknown_count() && solution.max_order() > 0; ++unknown) {
    for (int axis = 0; axis < problem.domain.dimension(); ++axis) jets.push_back(problems::Expr::jet(unknown, {axis}));
  }
  std::vector<results::Probe> probes;
  for (const std::vector<double>& at : request.probes) {
    const Matrix values = solution.evaluate(Matrix::Map(at.data(), 1, std::ssize(at)), jets);
    results::Probe& probe = probes.emplace_back(at);
    for (Index j = 0; j < values.cols(); ++j) probe.values[name_of(jets[j], problem)] = if_finite(values(0, j));
  }
  return probes;
}

/// One run on its way from a request to a record.
class Execution {
 public:
  Execution(const Request& request, const PreparedCase& prepared, const Method& method, const Observer& observer,
            const Host& host)
      : request_(request),
        prepared_(prepared),
        subject_(prepared.subject()),
        method_(method),
        observer_(observer),
        host_(host),
        record_(unsuccessful(request, Status::failed, "")) {}

  Run run() {
    require_same_files();
    const solvers::Task task = make_task();
    method_.solver().require_support(task.problem, task.options);
    const Scorer& scorer = prepare();
    const solvers::Outcome outcome = solve(task, scorer);
    note_work(outcome);
    score(outcome, scorer);
    write_files(*outcome.solution);
    observer_.stop_if_cancelled();
    record_.status = Status::ok;
    return {std::move(record_), outcome.solution};
  }

  /// It keeps the history so far.
  Run failure(Status status, const std::string& message) {
    observer_.stop_if_cancelled();  // Ctrl-C ends an outside command too, and that is no fault of the method
    Record record = unsuccessful(request_, status, message);
    record.history = std::move(record_.history);
    if (host_.memory != nullptr) record.memory_mb = host_.memory->peak_megabytes();
    return {std::move(record)};
  }

 private:
  void require_same_files() const {
    if (const auto changed = changed_file(method_.source())) {
      throw std::system_error(
          std::make_error_code(std::errc::operation_canceled),
          changed->string() +
              " has changed since the study began; a method that writes files should write them to out/ or as *.log");
    }
  }

  [[nodiscard]] solvers::Task make_task() const {
    const results::RunPlan& plan = request_.plan;
    solvers::Task task{.problem = subject_.problem,
                       .options = solvers::Options(method_.info().options, plan.options),
                       .seed = plan.seed.value_or(0),
                       .extra = plan.extra.dump()};
    if (task.options.is("lift", "exact")) task.given_lift = subject_.exact;
    return task;
  }

  [[nodiscard]] const Scorer& prepare() const {
    if (host_.memory != nullptr && !prepared_.has_scorer())
      host_.memory->leave_out([&] { prepared_.scorer(observer_); });
    if (const std::string& defect = prepared_.preparation(observer_).defect; !defect.empty())
      throw RunError(Status::failed, defect);
    return prepared_.scorer(observer_);
  }

  /// Solves `repeats` times from nothing, and keeps the last outcome, the first history, and the median times.
  solvers::Outcome solve(const solvers::Task& task, const Scorer& scorer) {
    const auto add_to_history = [&](const solvers::Checkpoint& reached, double seconds,
                                    const solvers::Solution& solution) {
      record_.history.push_back(
          {.step = reached.step,
           .seconds = seconds,
           .residual_evaluations = if_counted(reached.residual_evaluations),
           .loss = if_finite(reached.loss),
           .error = if_finite(scorer.rough_error(*in_its_own_time(subject_.problem.domain, solution)))});
    };
    if (host_.memory != nullptr) MemoryMeter::start();
    if (host_.solving) host_.solving();
    solvers::Outcome outcome;
    results::Sample setups;
    results::Sample solves;
    for (int repeat = 0; repeat < request_.repeats; ++repeat) {
      outcome = {};
      solvers::Monitor::Listeners listeners{
          .progress = [&](double fraction) { observer_.show(fraction, subject_.name); },
          .cancelled = observer_.wants_to_stop};
      if (repeat == 0) listeners.checkpoint = add_to_history;
      solvers::Monitor monitor(task.options.find("max_seconds"), listeners);
      outcome = method_.solver().solve(task, monitor);
      solves.push_back(monitor.seconds() - monitor.setup_seconds());
      setups.push_back(monitor.setup_seconds());
      observer_.stop_if_cancelled();
    }
    if (!outcome.solution) throw RunError(Status::failed, "the method returned no solution");
    const double setup = results::median(setups);
    const double solve = results::median(solves);
    record_.time = {.startup = outcome.startup_seconds, .setup = setup, .solve = solve, .total = setup + solve};
    if (host_.memory != nullptr) record_.memory_mb = host_.memory->peak_megabytes();
    if (host_.solved) host_.solved();
    return outcome;
  }

  void note_work(const solvers::Outcome& outcome) {
    record_.termination = outcome.termination;
    record_.steps = outcome.steps;
    record_.unknowns = if_counted(outcome.unknowns);
    record_.points = outcome.points;
    record_.residual_evaluations = if_counted(outcome.residual_evaluations);
    record_.loss = if_finite(outcome.loss);
    record_.rounding = if_finite(outcome.rounding);
    record_.expected_order = outcome.expected_order;
    if (outcome.estimates.empty()) return;
    record_.estimate = if_finite(std::ranges::max(outcome.estimates));
    record_.resolution = outcome.resolution;
  }

  void score(const solvers::Outcome& outcome, const Scorer& scorer) {
    const solvers::Monitor clock;
    Scored scored = scorer.score(outcome, record_.classical, static_cast<int>(record_.number("grid").value_or(0)));
    record_.time.evaluate = clock.seconds();
    std::vector<std::string> message = std::move(scored.reasons);
    if (!outcome.message.empty()) message.push_back(outcome.message);
    message.insert(message.end(), subject_.notes.begin(), subject_.notes.end());
    record_.message = fmt::format("{}", fmt::join(message, "; "));
    static_cast<results::Scores&>(record_) = scored;
    record_.probes = probes_of(request_, subject_.problem, *outcome.solution);
  }

  void write_files(const solvers::Solution& solution) const {
    for (const std::string& file : request_.exports) export_solution(solution, subject_, file);
    if (request_.folder.empty() || !request_.stores_solution) return;
    if (Json saved = solution.save(); !saved.is_null())
      results::Store(request_.folder).add_solution(record_.id, std::move(saved));
  }

  const Request& request_;
  const PreparedCase& prepared_;
  const problems::Case& subject_;
  const Method& method_;
  const Observer& observer_;
  const Host& host_;
  Record record_;
};

}  // namespace

Record unsuccessful(const Request& request, Status status, const std::string& message) {
  Record record{request.plan, {}};
  record.status = status;
  record.message = message;
  record.repeats = request.repeats;
  record.options["threads"] = static_cast<double>(request.threads);
  record.machine = machine_description();
  record.machine.threads = request.threads;
  record.build = build_description();
  record.build.code = record.source.code;
  return record;
}

Run execute(const Request& request, const PreparedCase& prepared, const Method& method, const Observer& observer,
            const Host& host) {
  const ThreadLimit limit(request.threads);
  Execution execution(request, prepared, method, observer, host);
  try {
    return execution.run();
  } catch (const RunError& error) {
    return execution.failure(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return execution.failure(Status::failed, "out of memory");
  } catch (const Cancelled&) {
    throw;
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    return execution.failure(Status::failed, cause.substr(0, cause.find('\n')));
  }
}

Request request_for(const problems::Case& subject, const Method& method, const RunOptions& options) {
  const problems::Domain& domain = subject.problem.domain;
  if (options.repeats < 1) throw InputError("repeats must be 1 or more, not {}", options.repeats);
  for (const std::vector<double>& at : options.probes) {
    if (std::ssize(at) != domain.dimension())
      throw InputError("the probe {} needs {} coordinate(s), in the order x, y, z, t", fmt::join(at, ","),
                       domain.dimension());
    if (!domain.contains(Vector::Map(at.data(), domain.dimension())))
      throw InputError("the probe {} lies outside the domain", fmt::join(at, ","));
  }
  Request request{.plan = Variant(subject, method, options.settings, "", options.extra).plan(options.seed),
                  .repeats = options.repeats,
                  .probes = options.probes};
  request.threads = threads_for(request.plan, 1);
  return request;
}

Run run(const problems::Case& subject, const Method& method, const RunOptions& options, const Observer& observer) {
  Request request = request_for(subject, method, options);
  if (request.plan.has_limits()) throw InputError("time_limit and memory_limit need a worker; use solve, or a study");
  request.plan.problem_file = subject.file.name();
  return execute(request, PreparedCase(subject), method, observer);
}

}  // namespace pdetrial::harness
