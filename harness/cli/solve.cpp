#include <sstream>

#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "problems/files/case_file.hpp"
#include "problems/symbolic/parser.hpp"
#include "results/tables/summary.hpp"

namespace pdetrial::harness {
namespace {

std::vector<double> parse_point(const std::string& text) {
  std::vector<double> point;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) point.push_back(problems::parse_number(part));
  return point;
}

}  // namespace

int solve_command(const SolveArguments& arguments) {
  Terminal terminal;
  SolveOptions options = arguments.options;
  options.settings = parse_settings(arguments.settings);
  options.needs_solution = false;
  for (const std::string& probe : arguments.probes) options.probes.push_back(parse_point(probe));
  const PreparedCase prepared(problems::load_case(arguments.problem, parse_parameters(arguments.parameters)),
                              options.out);
  const Method method = find_method(arguments.method, {}, terminal.observer());

  keep_freed_memory();
  MemoryMeter memory;
  const results::Record record = solve(prepared, method, options, terminal.observer(), &memory).record;
  terminal.clear();
  fmt::print("{}", arguments.json ? dump(to_json(record), 2) + "\n" : summary_of(record));
  return record.is_ok() ? exit_done : exit_run_failed;
}

}  // namespace pdetrial::harness
