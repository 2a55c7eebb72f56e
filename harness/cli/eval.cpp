#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/runs/export.hpp"
#include "harness/runs/stored_run.hpp"
#include "problems/files/data_files.hpp"

namespace pdetrial::harness {

int eval_command(const EvalArguments& arguments) {
  if (arguments.points.empty() && arguments.exports.empty()) throw InputError("eval needs --points or --export");
  const Terminal terminal;
  const StoredRun run = load_run(arguments.record, arguments.trust, terminal.observer());
  const problems::Case& subject = run.prepared->subject();
  for (const std::string& file : arguments.exports) {
    require_exportable(file, subject);
    std::error_code missing;
    if (fs::equivalent(file, arguments.points, missing))
      throw InputError("--export {} would overwrite the points; their values go to standard output", file);
  }
  if (!arguments.points.empty()) {
    const Matrix points = read_points(TextFile::read(arguments.points), subject.problem.domain);
    fmt::print("{}", values_as_csv(*run.solution, subject, points, arguments.expressions));
  }
  for (const std::string& file : arguments.exports)
    export_solution(*run.solution, subject, file, arguments.expressions);
  return exit_done;
}

}  // namespace pdetrial::harness
