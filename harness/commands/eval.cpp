#include "harness/commands/commands.hpp"
#include "harness/execute.hpp"
#include "harness/export.hpp"
#include "problems/data_files.hpp"
#include "problems/error.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {

int eval(const EvalArguments& arguments) {
  if (arguments.points.empty() && arguments.exports.empty()) throw InputError("eval needs --points or --export");
  for (const std::string& file : arguments.exports) {
    require_export_format(file);
    std::error_code missing;
    if (fs::equivalent(file, arguments.points, missing))
      throw InputError("--export {} would overwrite the points; their values go to standard output", file);
  }
  const Json record = results::read_record(arguments.record);
  const fs::path folder = fs::canonical(arguments.record).parent_path().parent_path();
  if (!fs::exists(folder / results::text_of(record.at("problem_file"))))
    throw InputError("'{}' must lie in the runs/ of its output folder, which holds its problem and solution",
                     arguments.record);
  const problems::Case subject = case_of(record, folder);
  const Matrix points = arguments.points.empty()
                            ? Matrix()
                            : read_points(problems::TextFile::read(arguments.points), subject.problem.domain);
  const auto solution = load_solution(record, subject, folder, arguments.trust);
  if (points.size() > 0) fmt::print("{}", values_as_csv(*solution, subject.problem, points));
  for (const std::string& file : arguments.exports) export_solution(*solution, subject.problem, file);
  return exit_done;
}

}  // namespace pdetrial::harness
