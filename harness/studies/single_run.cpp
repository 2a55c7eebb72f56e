#include "harness/studies/single_run.hpp"

#include <fstream>

#include "harness/executors/worker.hpp"
#include "harness/reports/outputs.hpp"
#include "harness/runs/export.hpp"
#include "results/records/folder_lock.hpp"

namespace pdetrial::harness {
namespace {

using results::Store;

void move_into(const fs::path& folder, Request& request, const problems::Case& subject, const Observer& observer) {
  request.folder = folder;
  store_case(subject, folder);
  prepare_in(folder, subject, observer);
}

Run run_in_worker(const Request& request, const problems::Case& subject, const Method& method,
                  const SolveOptions& options, const Observer& observer) {
  std::optional<results::Record> record = Worker(request.folder).run(request, observer);
  if (!record) throw Cancelled();
  const Store store(request.folder);
  if (!options.needs_solution || !record->is_ok() || !fs::exists(store.solution_path(record->id)))
    return {std::move(*record)};
  auto solution = method.solver().load(subject.problem, store.solution(record->id));
  return {std::move(*record), std::move(solution)};
}

/// The log has nowhere to stay, so the observer gets it.
Run run_in_scratch_folder(Request request, const problems::Case& subject, const Method& method,
                          const SolveOptions& options, const Observer& observer) {
  const ScratchFolder scratch;
  move_into(scratch.path(), request, subject, observer);
  Run run = run_in_worker(request, subject, method, options, observer);
  if (const auto log = std::exchange(run.record.log, std::nullopt)) {
    std::ifstream lines(scratch.path() / *log);
    for (std::string line; std::getline(lines, line);) observer.say("{}", line);
  }
  return run;
}

/// Adds a run to a folder's study, and brings the tables up to date.
void add_to_folder(const results::Record& record, const Store& store, const Observer& observer) {
  const fs::path file = store.record_path(record.id);
  if (fs::exists(file)) {
    if (!record.is_ok()) return observer.say("The earlier record {} is kept", file.string());
    store.set_aside(file, "retried");
  }
  store.add(record);
  results::Listing listing = store.listing(observer).value_or(results::Listing{{.name = record.problem}});
  if (std::ranges::count(listing.runs, record.id, &results::ListedRun::id) == 0) listing.runs.push_back(listed(record));
  store.set_listing(listing);
  const results::Results results = results::load_results({store.folder()}, observer);
  update_outputs(results, make_report(results.listing, results.records), store.folder(), false, observer);
  observer.say("Stored as {}", file.string());
}

}  // namespace

Run solve(const PreparedCase& prepared, const Method& method, const SolveOptions& options, const Observer& observer,
          MemoryMeter* memory) {
  const problems::Case& subject = prepared.subject();
  Request request = request_for(subject, method, options);
  for (const std::string& file : options.exports) require_exportable(file, subject);
  request.exports = options.exports;
  const bool is_isolated = request.plan.has_limits() || method.source().is_plugin() ||
                           (method.source().is_outside() && !options.needs_solution);

  if (options.out.empty()) {
    request.stores_solution = options.needs_solution;
    Run run = is_isolated ? run_in_scratch_folder(request, subject, method, options, observer)
                          : execute(request, prepared, method, observer, {.memory = memory});
    run.record.problem_file = subject.file.name();
    return run;
  }
  const results::FolderLock lock(options.out, options.force);
  move_into(options.out, request, subject, observer);
  Run run = is_isolated ? run_in_worker(request, subject, method, options, observer)
                        : execute(request, prepared, method, observer, {.memory = memory});
  add_to_folder(run.record, Store(options.out), observer);
  return run;
}

}  // namespace pdetrial::harness
