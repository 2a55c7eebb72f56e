#include <fmt/format.h>

#include <algorithm>

#include "harness/commands/commands.hpp"
#include "harness/executors/progress.hpp"
#include "harness/outputs.hpp"
#include "problems/error.hpp"
#include "results/comparison.hpp"
#include "results/formats.hpp"

namespace pdetrial::harness {

int report(const ReportArguments& arguments) {
  const results::Merged merged = results::merge({arguments.folders.begin(), arguments.folders.end()});
  for (const std::string& name : arguments.by) {
    const auto has_it = [&](const Json& run) { return run.at("options").contains(name); };
    if (std::ranges::none_of(merged.records, has_it)) throw InputError("--by {}: no run has such an option", name);
  }
  const fs::path folder = !arguments.out.empty()          ? arguments.out
                          : arguments.folders.size() == 1 ? arguments.folders[0]
                                                          : "out/report";
  const results::FolderLock lock(folder, arguments.force);
  const Words& chosen = arguments.formats.empty() ? all_formats : arguments.formats;
  const std::set<std::string> formats(chosen.begin(), chosen.end());
  write_outputs(merged, results::make_report(merged.study, merged.records, arguments.by), folder, formats);
  fmt::print("{} runs, reported in {}\n", merged.records.size(), folder.string());
  if (formats.contains("html")) fmt::print("Report: {}\n", (folder / "report.html").string());
  return exit_done;
}

int compare(const CompareArguments& arguments) {
  const results::Merged merged = results::merge({arguments.folders.begin(), arguments.folders.end()});
  const Json comparison = results::compare(results::all_of(merged.records), arguments.baseline, arguments.metric);
  if (arguments.json) {
    fmt::print("{}\n", results::dump(comparison, 2));
    return exit_done;
  }
  for (const results::Table& table : results::comparison_tables(comparison))
    fmt::print("{}\n", to_terminal(table, output_width()));
  fmt::print(
      "Medians over seeds, with their range; a failed run counts as the worst. Verdicts are at the 5% level over all "
      "{} test(s).\n",
      comparison.at("tests").get<int>());
  return exit_done;
}

}  // namespace pdetrial::harness
