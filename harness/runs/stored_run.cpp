#include "harness/runs/stored_run.hpp"

#include "harness/methods/method_folder.hpp"
#include "harness/methods/source_files.hpp"
#include "harness/methods/trust.hpp"
#include "problems/files/case_file.hpp"
#include "results/records/store.hpp"

namespace pdetrial::harness {
namespace {

void require_known(const results::MethodSource& source) {
  if (!source.is_built_in() && !is_trusted(source)) {
    throw InputError(
        "this record's solution is loaded by running {}, which you have not run before; add --trust to allow it",
        source.is_outside() ? dump(source.command) : dump(source.library));
  }
  if (const auto changed = changed_file(source)) {
    throw InputError(
        "{} has changed since this run, so the method may misread its stored solution; add --trust to load it anyway",
        changed->string());
  }
}

}  // namespace

void require_success(const results::Record& record) {
  if (!record.is_ok())
    throw InputError("the run ended as '{}', so it has no solution: {}", results::name_of(record.status),
                     record.message);
}

std::shared_ptr<const solvers::Solution> load_solution(const results::Record& record, const problems::Case& subject,
                                                       const fs::path& folder, bool trusted, const Observer& observer) {
  require_success(record);
  const Json saved = results::Store(folder).solution(record.id);
  results::MethodSource source = record.source;
  if (!trusted) require_known(source);
  // Its library may have been built for another version.
  if (source.is_plugin() && !source.folder.empty()) source = source_at(source.folder, observer);
  return Method(source, observer).solver().load(subject.problem, saved);
}

StoredRun load_run(const fs::path& record_file, bool trusted, const Observer& observer) {
  results::Record record = results::read_record(record_file);
  const fs::path folder = fs::canonical(record_file).parent_path().parent_path();
  if (!fs::exists(folder / record.problem_file))
    throw InputError("'{}' must lie in the runs/ of its output folder, which holds its problem and solution",
                     record_file.string());
  auto prepared =
      std::make_shared<PreparedCase>(problems::load_case(stored_problem(record, folder), record.parameters), folder);
  auto solution = load_solution(record, prepared->subject(), folder, trusted, observer);
  return {{std::move(record), std::move(solution)}, std::move(prepared)};
}

}  // namespace pdetrial::harness
