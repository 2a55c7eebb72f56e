#include "tests/support/support.hpp"

#include "core/mapping.hpp"

namespace pdetrial::tests {

std::string text_in(const fs::path& file) { return TextFile::read(file).text; }

problems::Case case_from(const std::string& toml) {
  return problems::load_case(TextFile{.path = "test.toml", .text = toml});
}

problems::Case case_named(const std::string& problem, const Parameters& parameters) {
  if (problem.find('\n') == std::string::npos) return problems::load_case(problem, parameters);
  return problems::load_case(TextFile{.path = "problem.toml", .text = problem}, parameters);
}

Json solve(const std::string& problem, const std::string& method, const Json& settings, std::uint64_t seed,
           const std::vector<std::vector<double>>& probes, const Parameters& parameters) {
  const harness::RunOptions options{.settings = from_json<Settings>(settings), .seed = seed, .probes = probes};
  return to_json(harness::run(case_named(problem, parameters), harness::find_method(method), options).record);
}

solvers::Outcome solve_unscored(const std::string& problem, const std::string& method, const Settings& settings) {
  const problems::Problem stated = case_named(problem).problem;
  const harness::Method found = harness::find_method(method);
  const solvers::Task task{stated, found.complete(stated, settings)};
  found.solver().require_support(stated, task.options);
  solvers::Monitor monitor;
  return found.solver().solve(task, monitor);
}

double unknown_at(const solvers::Solution& solution, const std::vector<double>& point, int unknown) {
  return solution.evaluate(Matrix::Map(point.data(), 1, std::ssize(point)), {problems::Expr::jet(unknown)})(0);
}

double error_of(const Json& record, const std::string& which) {
  INFO(record.at("method") << ": " << record.at("message"));
  REQUIRE(record.at("status") == "ok");
  return record.at("error").at(which);
}

double observed_order(const std::string& problem, const std::string& method, int grid, Json settings) {
  settings["grid"] = grid;
  const double coarse = error_of(solve(problem, method, settings));
  settings["grid"] = 2 * grid - 1;
  return std::log2(coarse / error_of(solve(problem, method, settings)));
}

void Workspace::write(const std::string& name, const std::string& text) const { write_file(*this / name, text); }

harness::Finished Workspace::shell(const std::string& script) const {
  const std::string path = fmt::format("{}:{}:{}", harness::program_path().parent_path().string(),
                                       harness::tool("").string(), harness::environment("PATH"));
  return harness::run_command({"bash", "-c", script}, scratch_.path(), {{"PATH", path}});
}

harness::Finished Workspace::run(const std::string& arguments) const { return shell("pdetrial " + arguments); }

std::string Workspace::must(const std::string& arguments) const {
  const harness::Finished finished = run(arguments);
  INFO(arguments << "\n" << finished.output << finished.errors);
  REQUIRE(finished.status == 0);
  return finished.output;
}

std::string Workspace::refusal(const std::string& arguments) const {
  const harness::Finished finished = run(arguments);
  INFO(arguments << "\n" << finished.output << finished.errors);
  REQUIRE(finished.status == 2);
  CHECK(finished.output.empty());
  return finished.errors;
}

}  // namespace pdetrial::tests
