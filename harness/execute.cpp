#include "harness/execute.hpp"

#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <array>

#include "harness/export.hpp"
#include "harness/machine.hpp"
#include "harness/method_folder.hpp"
#include "harness/scoring/scorer.hpp"
#include "problems/analysis.hpp"
#include "results/statistics.hpp"
#include "results/store.hpp"
#include "results/validation.hpp"

namespace pdetrial::harness {
namespace {

using solvers::Status;

/// A worker meets one case after another, so it keeps the last with its scorer. No part of a method's work is kept.
struct Prepared {
  Json key;
  problems::Case subject;
  std::optional<Scorer> scorer{};
  /// What the scorer holds, which is no part of a run's memory.
  double megabytes = 0;
};

Prepared& prepared_for(const Request& request) {
  static std::unique_ptr<Prepared> last;
  const Json key{request.folder, request.record.at("problem_file"), request.record.at("problem_hash")};
  if (!last || last->key != key) last = std::make_unique<Prepared>(key, case_of(request.record, request.folder));
  return *last;
}

Json probes_of(const Request& request, const problems::Problem& problem, const solvers::Solution& solution) {
  std::vector<problems::Expr> jets = solvers::values_of(problem.unknown_count());
  for (int unknown = 0; unknown < problem.unknown_count() && solution.max_order() > 0; ++unknown) {
    for (int axis = 0; axis < problem.domain.dimension(); ++axis) jets.push_back(problems::Expr::jet(unknown, {axis}));
  }
  Json probes = Json::array();
  for (const std::vector<double>& at : request.probes) {
    const Matrix values = solution.evaluate(Matrix::Map(at.data(), 1, std::ssize(at)), jets);
    Json& probe = probes.emplace_back(Json{{"at", at}});
    for (Index j = 0; j < values.cols(); ++j) probe["values"][name_of(jets[j], problem)] = values(0, j);
  }
  return probes;
}

/// Solves `repeats` times from nothing, and keeps the last outcome, the first history, and the median times.
solvers::Outcome solve_timed(const solvers::Method& method, const solvers::Task& task, const Scorer& scorer,
                             const Request& request, const std::function<void(double)>& progress, Json& record) {
  const auto add_to_history = [&](const solvers::Checkpoint& reached, double seconds,
                                  const solvers::Solution& solution) {
    const std::optional<double> error = scorer.rough_error(solution);
    record["history"].push_back(
        {{"step", reached.step},
         {"residual_evaluations", reached.residual_evaluations > 0 ? Json(reached.residual_evaluations) : Json()},
         {"seconds", seconds},
         {"loss", reached.loss},
         {"error", error ? Json(*error) : Json()}});
  };
  solvers::Outcome outcome;
  results::Sample setups;
  results::Sample solves;
  for (int repeat = 0; repeat < request.repeats; ++repeat) {
    outcome = {};
    solvers::Monitor::Listeners listeners{.checkpoint = {}, .progress = progress};
    if (repeat == 0) listeners.checkpoint = add_to_history;
    solvers::Monitor monitor(task.options.find("max_seconds"), listeners);
    outcome = method.solve(task, monitor);
    solves.push_back(monitor.seconds() - monitor.setup_seconds());
    setups.push_back(monitor.setup_seconds());
  }
  if (!outcome.solution) throw solvers::RunError(Status::failed, "the method returned no solution");
  record["time"].update({{"startup", outcome.startup_seconds},
                         {"setup", results::median(setups)},
                         {"solve", results::median(solves)},
                         {"total", results::median(setups) + results::median(solves)}});
  return outcome;
}

std::string joined_sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

void run(const Request& request, const RunListeners& listeners, Json& record) {
  auto& [key, subject, scorer, scorer_megabytes] = prepared_for(request);
  if (const auto changed = changed_file(record.at("source"))) {
    throw std::system_error(
        std::make_error_code(std::errc::operation_canceled),
        *changed +
            " has changed since the study began; a method that writes files should write them to out/ or as *.log");
  }
  const solvers::Method& method = open_method(record.at("source"));
  solvers::Task task{.problem = subject.problem,
                     .options = solvers::Options(options_of(method), settings_from(record.at("options"))),
                     .seed = record.at("seed").is_null() ? 0 : record["seed"].get<std::uint64_t>(),
                     .extra = record.at("extra").dump()};
  if (task.options.is("lift", "exact")) task.given_lift = subject.exact;
  method.require_support(task.problem, task.options);
  if (!scorer) {
    const double before = megabytes_held();
    scorer.emplace(subject, preparation_of(subject, request.preparations));
    scorer_megabytes = std::max(0.0, megabytes_held() - before);
  }
  if (const std::string& defect = scorer->preparation().defect; !defect.empty())
    throw solvers::RunError(Status::failed, defect);

  reset_peak_memory();
  if (listeners.solving) listeners.solving(scorer_megabytes);
  const solvers::Outcome outcome = solve_timed(method, task, *scorer, request, listeners.progress, record);
  record["memory_mb"] = peak_megabytes(scorer_megabytes);
  if (listeners.solved) listeners.solved();
  const solvers::Monitor clock;
  const results::Scores scores =
      scorer->score(outcome, method.info().classical, task.options.has("grid") ? task.options.whole("grid") : 0);
  record.update(to_json(scores));
  record["time"]["evaluate"] = clock.seconds();
  std::vector<std::string> message = scores.reasons;
  message.push_back(outcome.message);
  message.insert(message.end(), subject.notes.begin(), subject.notes.end());
  constexpr std::array terminations{"converged", "budget", "stalled"};
  const auto count = [](long value) { return value > 0 ? Json(value) : Json(); };
  record.update({{"status", "ok"},
                 {"message", joined_sentences(message)},
                 {"termination", terminations.at(static_cast<std::size_t>(outcome.termination))},
                 {"steps", outcome.steps},
                 {"unknowns", count(outcome.unknowns)},
                 {"loss", outcome.loss},
                 {"residual_evaluations", count(outcome.residual_evaluations)},
                 {"points",
                  {{"interior", outcome.points.interior},
                   {"boundary", outcome.points.boundary},
                   {"initial", outcome.points.initial}}},
                 {"rounding", outcome.rounding ? Json(*outcome.rounding) : Json()},
                 {"expected_order", count(outcome.expected_order.value_or(0))},
                 {"probes", probes_of(request, task.problem, *outcome.solution)}});

  for (const std::string& file : request.exports) export_solution(*outcome.solution, task.problem, file);
  if (const Json saved = request.folder.empty() ? Json() : outcome.solution->save(); !saved.is_null()) {
    results::write_packed(results::Store(request.folder).solution_path(request.id()),
                          {{"format", results::format_version}, {"solution", saved}});
  }
}

}  // namespace

Json unsuccessful(const Request& request, Status status, const std::string& message) {
  constexpr std::array statuses{"ok", "diverged", "timeout", "unsupported", "failed"};
  const auto nulls = [](std::initializer_list<const char*> names) {
    Json object;
    for (const char* name : names) object[name] = nullptr;
    return object;
  };
  Json record = nulls({"termination", "steps", "unknowns", "points", "residual_evaluations", "loss", "rounding",
                       "expected_order", "memory_mb", "log"});
  record.update(to_json(results::Scores()));
  record["solution_max"] = nullptr;
  record.update(request.record);
  record.update({{"status", statuses.at(static_cast<std::size_t>(status))},
                 {"message", message},
                 {"repeats", request.repeats},
                 {"time", nulls({"startup", "setup", "solve", "total", "evaluate"})},
                 {"probes", Json::array()},
                 {"history", Json::array()},
                 {"machine", machine_description()},
                 {"build", build_description()}});
  record["options"]["threads"] = record["machine"]["threads"] = request.threads;
  record["machine"]["concurrent_runs"] = 1;
  record["build"]["code"] = record["source"]["code"];
  return record;
}

Json execute(const Request& request, const RunListeners& listeners) {
  omp_set_num_threads(request.threads);
  keep_freed_memory();
  Json record = unsuccessful(request, Status::failed, "");
  const auto end_with = [&](Status status, const std::string& message) {
    const Json history = record["history"];
    record = unsuccessful(request, status, message);
    record["history"] = history;
  };
  try {
    run(request, listeners, record);
  } catch (const solvers::RunError& error) {
    end_with(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    end_with(Status::failed, "out of memory");
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    end_with(Status::failed, cause.substr(0, cause.find('\n')));
  }
  if (record["memory_mb"].is_null()) record["memory_mb"] = peak_megabytes();
  return record;
}

std::shared_ptr<const solvers::Solution> load_solution(const Json& record, const problems::Case& subject,
                                                       const fs::path& folder, bool trusted) {
  if (!results::is_ok(record))
    throw InputError("the run ended as '{}', so it has no solution", results::text_of(record["status"]));
  const fs::path file = results::Store(folder).solution_path(record.at("id"));
  if (!fs::exists(file))
    throw InputError("there is no stored solution at {}; an outside method stores one only if it saves its state",
                     file.string());
  const Json saved = results::read_packed(file).value_or(Json());
  if (!saved.contains("format") || !saved.contains("solution"))
    throw InputError("the stored solution {} is damaged", file.string());
  if (saved.at("format") > results::format_version) throw results::NewerFormat(file.string(), saved["format"]);
  Json source = record.at("source");
  if (!is_built_in(source) && !trusted && !is_trusted(source)) {
    throw InputError(
        "this record's solution is loaded by running {}, which you have not run before; add --trust to allow it",
        results::dump(source.contains("command") ? source["command"] : source["library"]));
  }
  if (const auto changed = trusted ? std::nullopt : changed_file(source)) {
    throw InputError(
        "{} has changed since this run, so the method may misread its stored solution; add --trust to load it anyway",
        *changed);
  }
  if (source.contains("library") && source.contains("folder")) source = source_at(source["folder"].get<std::string>());
  return open_method(source).load(subject.problem, saved["solution"]);
}

}  // namespace pdetrial::harness
