#include <cstdio>

#include "harness/authoring/inspection.hpp"
#include "harness/authoring/verification.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/host/process.hpp"
#include "problems/files/case_file.hpp"
#include "problems/files/toml_file.hpp"
#include "results/tables/escaping.hpp"

namespace pdetrial::harness {
namespace {

void print_row(std::string_view name, std::string_view text) { fmt::print("{}", text_row(name, text)); }

void print_method(const solvers::MethodInfo& info) {
  fmt::print("{}: {}\n\n", results::terminal_text(info.name), results::terminal_text(info.summary));
  for (const solvers::Option& option : info.options) {
    const std::string fallback = to_string(option.fallback);
    print_row(option.name + (fallback.empty() ? "" : "=" + fallback),
              fmt::format("{} ({})", option.help, option.accepted()));
  }
}

void print_study(const Study& study) {
  print_row("study", fmt::format("{}: {}", study.presentation.name, study.presentation.description));
  std::map<std::string, int> runs;
  for (const Request& request : study.requests) ++runs[request.plan.label];
  for (const auto& [label, count] : runs) print_row("  " + label, fmt::format("{} runs", count));
  for (int number = 0; const results::TableSpec& table : study.presentation.tables)
    print_row(fmt::format("  --table {}", ++number), table.title.value_or(table.name));
}

void print_finding(const Finding& finding) {
  const std::map<Finding::Result, const char*> words{
      {Finding::Result::kept, "ok"}, {Finding::Result::skipped, "skip"}, {Finding::Result::broken, "FAIL"}};
  fmt::print("{:<5} {}{}\n", words.at(finding.result), finding.requirement,
             finding.detail.empty() ? "" : " (" + results::terminal_text(finding.detail) + ")");
  std::fflush(stdout);
}

}  // namespace

int check_command(const std::string& problem, const Words& parameters) {
  fmt::print("{}", to_text(check(problems::load_case(problem, parse_parameters(parameters)))));
  return exit_done;
}

int list_command(const std::string& kind) {
  if (kind == "methods") {
    for (const std::string& name : built_in_methods()) print_row(name, find_method(name).info().summary);
  }
  for (const std::string& name : built_in_names(kind))
    print_row(name, problems::parse_toml(TextFile::find(kind, kind, name))["description"].value_or(""));
  return exit_done;
}

int describe_command(const std::string& name) {
  const Terminal terminal;
  const auto is_among = [&](const Words& names) { return std::ranges::count(names, name) > 0; };
  const bool is_file = !name.empty() && fs::is_regular_file(name) && !name.ends_with(".so");
  const bool is_study = is_among(built_in_names("studies")) ||
                        (is_file && problems::parse_toml(TextFile::read(name)).contains("methods"));
  if (is_among(built_in_names("problems")) || (is_file && !is_study)) {
    fmt::print("{}", to_text(inspect(problems::load_case(name))));
    return exit_done;
  }
  // One name may be both a method's and a study's.
  const bool is_method = is_among(built_in_methods()) || (!is_study && fs::exists(name));
  if (is_method) print_method(find_method(name, {}, terminal.observer()).info());
  if (is_method && is_study) fmt::print("\n");
  if (is_study) print_study(load_study(TextFile::find("studies", "study", name), {}, terminal.observer()));
  if (is_method || is_study) return exit_done;
  Words known = built_in_methods();
  for (const char* kind : {"problems", "studies"}) std::ranges::copy(built_in_names(kind), std::back_inserter(known));
  throw InputError("{}", unknown_name("name", name, known));
}

int new_command(Scaffold kind, const std::string& name, const std::string& from) {
  const std::map<Scaffold, const char*> next{
      {Scaffold::problem, "check"}, {Scaffold::study, "run"}, {Scaffold::method, "solve poisson-sine --method"}};
  const Scaffolded made = scaffold(kind, name, from);
  for (const fs::path& file : made.files) fmt::print("{}\n", file.string());
  fmt::print(stderr, "Next: pdetrial {} {}\n", next.at(kind), shell_word(made.path));
  return exit_done;
}

int verify_command(const std::string& method, const Words& settings) {
  const Terminal terminal;
  const Method found = find_method(method, {}, terminal.observer());
  const bool is_kept =
      verify(found, parse_settings(settings), print_finding, {.on_notice = terminal.observer().on_notice});
  fmt::print("{} {} the contract\n", results::terminal_text(found.source().name), is_kept ? "keeps" : "breaks");
  if (!is_kept && !settings.empty())
    fmt::print("An error above {} may only mean that --set cut its budget.\n", largest_verified_error);
  return is_kept ? exit_done : exit_run_failed;
}

}  // namespace pdetrial::harness
