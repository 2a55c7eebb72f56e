#include "tests/support/support.hpp"

#include "harness/execute.hpp"
#include "results/store.hpp"

namespace pdetrial::tests {

std::string text_in(const fs::path& file) { return problems::TextFile::read(file).text; }

problems::Case case_from(const std::string& toml) {
  return load_case(problems::TextFile{.path = "test.toml", .text = toml});
}

harness::Request request_for(const Workspace& folder, const std::string& problem, const std::string& method,
                             const Json& settings, std::uint64_t seed, const problems::Parameters& parameters) {
  const bool is_text = problem.find('\n') != std::string::npos;
  if (is_text) folder.write("problem.toml", problem);
  const std::string name = is_text ? (folder / "problem.toml").string() : problem;
  harness::Request request = harness::Variant(problems::load_case(name, parameters), harness::find_method(method),
                                              harness::settings_from(settings))
                                 .request(seed);
  request.record["problem_file"] = name;
  request.threads = harness::threads_for(request, 1);
  return request;
}

Json solve(const std::string& problem, const std::string& method, const Json& settings, std::uint64_t seed,
           const std::vector<std::vector<double>>& probes, const problems::Parameters& parameters) {
  const Workspace folder;
  harness::Request request = request_for(folder, problem, method, settings, seed, parameters);
  request.probes = probes;
  return harness::execute(request);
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

void Workspace::write(const std::string& name, const std::string& text) const {
  results::write_file(*this / name, text);
}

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
