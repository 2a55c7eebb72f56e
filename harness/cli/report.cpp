#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "results/tables/comparison_tables.hpp"
#include "results/tables/formats.hpp"

namespace pdetrial::harness {

int report_command(const std::vector<fs::path>& folders, const ReportOptions& options) {
  const auto [folder, runs, has_page] = write_report(folders, options, Terminal().observer());
  fmt::print("{} runs, reported in {}\n", runs, folder.string());
  if (has_page) fmt::print("Report: {}\n", (folder / "report.html").string());
  return exit_done;
}

int compare_command(const std::vector<fs::path>& folders, const CompareArguments& arguments) {
  const results::Records records = results::load_results(folders, Terminal().observer()).records;
  const results::Comparison comparison =
      compare(all_of(records), arguments.baseline, results::Metric(arguments.metric));
  fmt::print("{}\n", arguments.json ? dump(to_json(comparison), 2) : to_terminal(comparison, output_width()));
  return exit_done;
}

}  // namespace pdetrial::harness
