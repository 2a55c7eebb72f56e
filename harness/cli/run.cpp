#include "harness/cli/commands.hpp"
#include "harness/cli/interrupt.hpp"
#include "harness/cli/terminal.hpp"
#include "results/tables/escaping.hpp"
#include "results/tables/formats.hpp"

namespace pdetrial::harness {
namespace {

int list_runs_left(const RunsLeft& left) {
  for (const Request& request : left.requests)
    fmt::print("{}  {}\n", request.plan.id, results::terminal_text(name_of(request.plan)));
  fmt::print(stderr, "{} of {} runs are left\n", left.requests.size(), left.total);
  return exit_done;
}

int say_how_to_go_on(const StudyOutcome& outcome) {
  fmt::print(stderr, "{}{}. To go on, run the same command again:\n  {}\n", interrupted() ? "Interrupted. " : "",
             progress_of(outcome), outcome.results.listing.command);
  if (interrupted()) return exit_interrupted;
  return outcome.queued > 0 ? exit_done : exit_run_failed;
}

void print_report(const StudyOutcome& outcome) {
  const results::Report& report = outcome.report;
  for (const results::Table& table : report.tables) {
    const auto is_unwanted = [&](const results::TableSpec& spec) { return spec.name == table.name && !spec.wanted; };
    if (std::ranges::any_of(outcome.results.listing.tables, is_unwanted)) continue;
    if (!table.name.ends_with(" all measures") || report.tables.size() == 1)
      fmt::print("{}\n", to_terminal(table, output_width()));
  }
  fmt::print("Protocol\n");
  for (const std::string& line : report.protocol) fmt::print("- {}\n", results::terminal_text(line));
  fmt::print("\nTables: {}\n", (outcome.folder / "tables").string());
  if (outcome.has_page) fmt::print("Report: {}\n", (outcome.folder / "report.html").string());
}

}  // namespace

int study_command(const RunArguments& arguments) {
  const TextFile file = TextFile::find("studies", "study", arguments.study);
  Terminal terminal;
  if (arguments.dry_run) return list_runs_left(runs_left(file, arguments.options, terminal.observer()));
  catch_interrupts();
  const StudyOutcome outcome = run_study(file, arguments.options, terminal.observer());
  terminal.clear();
  if (outcome.left > 0) return say_how_to_go_on(outcome);
  print_report(outcome);
  return std::ranges::any_of(outcome.results.records, &results::Record::has_failed) ? exit_run_failed : exit_done;
}

}  // namespace pdetrial::harness
