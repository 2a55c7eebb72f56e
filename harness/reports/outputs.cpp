#include "harness/reports/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/files.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"
#include "harness/reports/field_samples.hpp"
#include "harness/reports/output_files.hpp"
#include "results/figures/charts.hpp"
#include "results/records/folder_lock.hpp"
#include "results/reports/page.hpp"
#include "results/tables/escaping.hpp"
#include "results/tables/formats.hpp"
#include "results/tables/tidy.hpp"

namespace pdetrial::harness {
namespace {

using results::Figure;
using results::Group;
using results::Record;
using results::Results;

constexpr std::size_t most_cases_with_figures = 12;

std::string stamp_of(const Results& results) {
  std::string text = version() + dump(to_json(results.listing));
  for (const Record& run : results.records) {
    fmt::format_to(std::back_inserter(text), "{}{}{}{}{}", run.id, run.case_name, run.variant,
                   results::name_of(run.status), run.time.total.value_or(0));
  }
  return digest(text);
}

results::Palette palette_for(const Group& runs) {
  const bool has_neural =
      std::ranges::any_of(runs, [](const Record* run) { return run->source.is_built_in() && !run->classical; });
  return {runs, has_neural ? built_in_methods() : classical_methods()};
}

std::vector<Figure> figures_of(const Results& results, const Observer& observer) {
  const Group all = results::all_of(results.records);
  const results::Palette palette = palette_for(all);
  std::vector<Group> cases;
  for (const auto& entry : results::group_by(all, &Record::case_name)) {
    if (cases.size() < most_cases_with_figures) cases.push_back(entry.second);
  }
  const auto sampled = [&](const Group& runs) -> results::SampledCase {
    try {
      return sample_case(runs, results, observer);
    } catch (const InputError& error) {
      observer.say("a figure of fields is left out: {}", error.what());
      return {};
    }
  };
  std::vector<Figure> figures;
  if (cases.size() > 1 && cases.size() <= 6) figures.push_back(results::overview_chart(cases, palette));
  for (const results::Picture& picture : results.listing.pictures) {
    std::vector<results::SampledCase> parts;
    for (const results::Filter& filter : picture.parts) {
      const auto matching = results::group_by(results::matching(all, filter), &Record::case_name);
      parts.push_back(matching.empty() ? results::SampledCase() : sampled(matching[0].second));
    }
    if (!parts.empty() && std::ranges::none_of(parts, [](const auto& part) { return part.runs.empty(); }))
      figures.push_back(results::mosaic(picture.title, parts));
  }
  for (const Group& runs : cases) {
    std::ranges::move(results::charts_of(runs, palette), std::back_inserter(figures));
    std::ranges::move(results::field_figures(sampled(runs), palette), std::back_inserter(figures));
  }
  return figures;
}

void write_tables(const Results& results, const results::Report& report, const std::set<std::string>& formats,
                  OutputFiles& outputs) {
  if (formats.contains("json")) {
    std::string runs;
    for (const Record& record : results.records) runs += (runs.empty() ? "\n" : ",\n") + dump(to_json(record));
    outputs.write("results.json", fmt::format("{{\"format\": {}, \"runs\": [{}\n]}}\n", results::format_version, runs));
  }
  if (formats.contains("csv")) outputs.write("results.csv", to_csv(results::tidy_table(results.records)));
  std::string whole =
      fmt::format("# {}\n\n{}\n", results::markdown_text(report.name), results::markdown_text(report.description));
  const std::string whole_stem = outputs.stem_for("tables", "README");
  for (const auto* tables : {&report.verdicts, &report.tables}) {
    for (const results::Table& table : *tables) {
      const std::string stem = outputs.stem_for("tables", table.name);
      if (formats.contains("json")) outputs.write(stem + ".json", dump(to_json(table)) + "\n");
      if (formats.contains("csv")) outputs.write(stem + ".csv", to_csv(table));
      if (formats.contains("md")) outputs.write(stem + ".md", to_markdown(table));
      if (formats.contains("tex")) outputs.write(stem + ".tex", to_latex(table));
      whole += "\n" + to_markdown(table);
    }
  }
  whole += "\n### Protocol\n\n";
  for (const std::string& line : report.protocol) whole += "- " + results::markdown_text(line) + "\n";
  if (formats.contains("md")) outputs.write(whole_stem + ".md", whole);
}

void write_figures(const results::Report& report, const fs::path& folder, const std::vector<std::string>& pictures,
                   OutputFiles& outputs) {
  Command command{tool("python"), "-I", shared_file("report/render.py"), fmt::format("{}", fmt::join(pictures, ","))};
  for (const Figure& figure : report.figures) {
    const std::string stem = outputs.stem_for("figures", figure.name);
    outputs.write(stem + ".vl.json", dump(figure.spec) + "\n");
    for (const std::string& format : pictures) outputs.note(fmt::format("{}.{}", stem, format));
    command.push_back(stem);
  }
  if (pictures.empty() || report.figures.empty()) return;
  if (const Finished finished = run_command(command, folder); finished.status != 0)
    throw std::runtime_error("the figures could not be rendered:\n" + finished.errors);
}

void write_outputs(const Results& results, results::Report report, const fs::path& folder,
                   const std::set<std::string>& formats, const Observer& observer) {
  OutputFiles outputs(folder, stamp_of(results));
  write_tables(results, report, formats, outputs);
  std::vector<std::string> pictures{"svg", "pdf", "png"};
  std::erase_if(pictures, [&](const std::string& format) { return !formats.contains(format); });
  if (formats.contains("html") || !pictures.empty()) {
    report.figures = figures_of(results, observer);
    if (results::group_by(results::all_of(results.records), &Record::case_name).size() > most_cases_with_figures) {
      report.protocol.push_back(fmt::format("Figures are drawn for the first {} problems.", most_cases_with_figures));
    }
    write_figures(report, folder, pictures, outputs);
  }
  if (formats.contains("html"))
    outputs.write("report.html", to_page(report, TextFile::read(shared_file("report/page.html")).text,
                                         TextFile::read(shared_file("report/vega.js")).text));
  outputs.finish();
}

}  // namespace

WrittenReport write_report(const std::vector<fs::path>& folders, const ReportOptions& options,
                           const Observer& observer) {
  const Results results = results::load_results(folders, observer);
  for (const std::string& name : options.by) {
    if (std::ranges::none_of(results.records, [&](const Record& run) { return run.options.contains(name); }))
      throw InputError("--by {}: no run has such an option", name);
  }
  fs::path folder = options.out;
  if (folder.empty()) folder = folders.size() == 1 ? folders[0] : "out/report";
  const results::FolderLock lock(folder, options.force);
  const std::vector<std::string>& chosen = options.formats.empty() ? all_formats : options.formats;
  const std::set<std::string> formats(chosen.begin(), chosen.end());
  write_outputs(results, make_report(results.listing, results.records, options.by), folder, formats, observer);
  return {folder, results.records.size(), formats.contains("html")};
}

void update_outputs(const Results& results, const results::Report& report, const fs::path& folder, bool with_page,
                    const Observer& observer) {
  if (OutputFiles(folder, stamp_of(results)).has_current(with_page ? "report.html" : "results.json")) return;
  std::set<std::string> formats{"json", "csv", "md"};
  if (with_page) formats.insert("html");
  write_outputs(results, report, folder, formats, observer);
}

}  // namespace pdetrial::harness
