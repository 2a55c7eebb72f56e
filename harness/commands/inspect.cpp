// The commands that only look: check, list and describe.
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/commands/commands.hpp"
#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/toml_file.hpp"
#include "results/escaping.hpp"

namespace pdetrial::harness {
namespace {

using problems::built_in_names;
using problems::TextFile;

void print_row(std::string_view name, const std::string& text) {
  fmt::print("{:<20} {}\n", results::terminal_text(name), results::terminal_text(text));
}

void print_sides(const problems::Case& subject) {
  const problems::Domain& domain = subject.problem.domain;
  Words shown;
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const std::string& name = domain.sides[side].name;
    if (std::ranges::count(shown, name) > 0) continue;
    shown.push_back(name);
    Words texts;
    for (std::size_t i = 0; i < subject.conditions.size(); ++i) {
      if (subject.problem.conditions[i].side == side) texts.push_back(subject.conditions[i].text);
    }
    print_row("  " + name, domain.is_periodic(side) ? "periodic"
                           : texts.empty()          ? "none"
                                                    : fmt::format("{}", fmt::join(texts, ";  ")));
  }
  for (std::size_t i = 0; i < subject.constraints.size(); ++i)
    print_row("  at " + domain.describe(subject.problem.constraints[i].at), subject.constraints[i].text);
}

void print_case(const problems::Case& subject) {
  const problems::Problem& problem = subject.problem;
  const problems::Scales scales(problem);
  print_row("problem", subject.name + (subject.description.empty() ? "" : ": " + subject.description));
  for (const problems::Typed& equation : subject.equations) print_row("equation", equation.text);
  print_row("type", fmt::format("{}, {}", name_of(type_of(problem)), is_linear(problem) ? "linear" : "nonlinear"));
  for (int k = 0; k < problem.unknown_count(); ++k) {
    print_row("unknown " + problem.unknowns[k],
              fmt::format("order {} in space{}; typically {:.3g} ± {:.2g}", space_order(problem, k),
                          problem.domain.has_time() ? fmt::format(", {} in time", time_order(problem, k)) : "",
                          scales.offset(k), scales.size(k)));
  }
  Words ranges;
  for (const problems::Axis& axis : problem.domain.axes)
    ranges.push_back(fmt::format("{} in [{:g}, {:g}]", axis.name, axis.lower, axis.upper));
  print_row("domain", fmt::format("{}{}", problem.domain.is_box() ? "" : "a region within ", fmt::join(ranges, ", ")));
  for (const auto& [name, value] : subject.parameters) print_row("parameter " + name, fmt::format("{}", value));
  fmt::print("conditions\n");
  print_sides(subject);
  print_row("reference", !subject.exact.empty() ? "the exact solution, which meets the equation and every condition"
                         : subject.reference    ? fmt::format("{} points from a file", subject.reference->points.rows())
                                                : "none given; one is computed by refinement");
  for (const std::string& note : subject.notes) print_row("warning", note);
}

void print_method(const solvers::Method& method) {
  const solvers::MethodInfo info = method.info();
  fmt::print("{}: {}\n\n", results::terminal_text(info.name), results::terminal_text(info.summary));
  for (const solvers::Option& option : options_of(method)) {
    const std::string fallback = solvers::to_string(option.fallback);
    print_row(option.name + (fallback.empty() ? "" : "=" + fallback),
              fmt::format("{} ({})", option.help, option.accepted()));
  }
}

}  // namespace

int check(const std::string& problem, const Words& parameters) {
  const problems::Case subject = problems::load_case(problem, parse_parameters(parameters));
  print_case(subject);
  fmt::print("methods\n");
  for (const std::string& name : built_in_methods()) {
    const solvers::Method& method = open_method(find_method(name));
    try {
      method.require_support(subject.problem, complete_options(method, subject.problem, {}));
      print_row("  " + name, "applies");
    } catch (const std::runtime_error& error) {
      print_row("  " + name, fmt::format("unsupported: {}", error.what()));
    }
  }
  return exit_done;
}

int list(const std::string& kind) {
  if (kind == "methods") {
    for (const std::string& name : built_in_methods()) print_row(name, open_method(find_method(name)).info().summary);
  }
  for (const std::string& name : built_in_names(kind))
    print_row(name, parse_toml(TextFile::find(kind, kind, name))["description"].value_or(""));
  return exit_done;
}

int describe(const std::string& name) {
  const auto is_among = [&](const Words& names) { return std::ranges::count(names, name) > 0; };
  const bool is_file = !name.empty() && fs::is_regular_file(name) && !name.ends_with(".so");
  const bool is_study =
      is_among(built_in_names("studies")) || (is_file && parse_toml(TextFile::read(name)).contains("methods"));
  const bool is_problem = is_among(built_in_names("problems")) || (is_file && !is_study);
  const bool is_method = is_among(built_in_methods()) || (!is_file && !is_study && !is_problem && fs::exists(name));
  if (is_problem) print_case(problems::load_case(name));
  if (is_method) print_method(open_method(find_method(name)));
  if (is_study) {
    const Study study = load_study(TextFile::find("studies", "study", name));
    if (is_method) fmt::print("\n");
    print_row("study", fmt::format("{}: {}", study.name, study.presentation.value("description", "")));
    std::map<std::string, int> runs;
    for (const Request& request : study.requests) ++runs[request.record.at("label")];
    for (const auto& [label, count] : runs) print_row("  " + label, fmt::format("{} runs", count));
    for (int number = 0; const Json& table : study.presentation.at("tables"))
      print_row(fmt::format("  --table {}", ++number), table.value("title", table.at("name")));
  }
  if (is_problem || is_method || is_study) return exit_done;
  Words known = built_in_methods();
  for (const char* kind : {"problems", "studies"}) std::ranges::copy(built_in_names(kind), std::back_inserter(known));
  throw InputError("{}", unknown_name("name", name, known));
}

}  // namespace pdetrial::harness
