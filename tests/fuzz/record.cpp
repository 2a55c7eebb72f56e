// A record, or a study.json if it has "runs", in a copy of the stored folder, through to every table and chart.
#include "harness/process.hpp"
#include "problems/files.hpp"
#include "results/comparison.hpp"
#include "results/figures/charts.hpp"
#include "results/formats.hpp"
#include "results/page.hpp"
#include "results/store.hpp"
#include "results/validation.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace {

using namespace pdetrial;
using namespace pdetrial::results;

void present(const Merged& merged) {
  Report report = make_report(merged.study, merged.records);
  const Group all = all_of(merged.records);
  for (const auto& entry : group_by_field(all, "case")) report.figures = charts_of(entry.second, Palette(all));
  std::ranges::move(comparison_tables(compare(all, "fem", "error.relative_l2", 5)), std::back_inserter(report.tables));
  for (const Table& table : report.tables) {
    for (const auto format : {to_csv, to_latex, to_markdown}) format(table);
    to_terminal(table, 80);
    to_json(table);
  }
  to_page(report, "@TABLES@", "");
  to_tidy_csv(merged.records);
}

}  // namespace

void pdetrial::fuzz::consume(const std::string& input) {
  static const harness::ScratchFolder folder;
  const fs::path stored = fs::path(SOURCE_FOLDER) / "tests/format-1";
  if (!fs::exists(folder.path() / "runs")) {
    for (const char* id : {"05d0ff6824362211.json", "4cc202c79f8a700d.json"})
      write_file(folder.path() / "runs" / id, problems::TextFile::read(stored / "runs" / id).text);
  }
  const bool is_study = input.find("\"runs\"") != std::string::npos;
  const fs::path file = folder.path() / (is_study ? "study.json" : "runs/fuzzed.json");
  fs::remove(folder.path() / (is_study ? "runs/fuzzed.json" : "study.json"));
  write_file(file, input);
  try {
    if (is_study ? Store(folder.path()).study().is_object() : read_record(file).is_object())
      present(merge({folder.path()}));
  } catch (const NewerFormat&) {
    return;
  }
}
