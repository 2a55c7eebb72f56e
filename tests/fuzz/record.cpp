// A record, or a study.json if it has "runs", in a copy of the stored folder, through to every table and chart.
#include "core/files.hpp"
#include "results/figures/charts.hpp"
#include "results/records/store.hpp"
#include "results/reports/page.hpp"
#include "results/tables/comparison_tables.hpp"
#include "results/tables/formats.hpp"
#include "results/tables/tidy.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace {

using namespace pdetrial;
using namespace pdetrial::results;

void present(const Results& results) {
  Report report = make_report(results.listing, results.records);
  const Group all = all_of(results.records);
  for (const auto& entry : group_by(all, &Record::case_name))
    report.figures = charts_of(entry.second, Palette(all, {}));
  std::ranges::move(comparison_tables(compare(all, "fem", Metric("error.relative_l2"), 5)),
                    std::back_inserter(report.tables));
  for (const Table& table : report.tables) {
    to_csv(table);
    to_latex(table);
    to_markdown(table);
    to_terminal(table, 80);
    to_json(table);
  }
  to_page(report, "@TABLES@", "");
  to_csv(tidy_table(results.records));
}

}  // namespace

void pdetrial::fuzz::consume(const std::string& input) {
  static const ScratchFolder folder;
  const fs::path stored = fs::path(SOURCE_FOLDER) / "tests/format-1";
  if (!fs::exists(folder.path() / "runs")) {
    for (const char* id : {"05d0ff6824362211.json", "4cc202c79f8a700d.json"})
      write_file(folder.path() / "runs" / id, TextFile::read(stored / "runs" / id).text);
  }
  const bool is_study = input.find("\"runs\"") != std::string::npos;
  const fs::path file = folder.path() / (is_study ? "study.json" : "runs/fuzzed.json");
  fs::remove(folder.path() / (is_study ? "runs/fuzzed.json" : "study.json"));
  write_file(file, input);
  try {
    if (is_study ? Store(folder.path()).listing({}).has_value() : !read_record(file).id.empty())
      present(load_results({folder.path()}));
  } catch (const NewerFormat&) {
    return;
  }
}
