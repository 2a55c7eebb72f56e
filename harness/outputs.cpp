#include "harness/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "harness/field_samples.hpp"
#include "harness/installation.hpp"
#include "harness/process.hpp"
#include "problems/error.hpp"
#include "problems/files.hpp"
#include "results/escaping.hpp"
#include "results/figures/charts.hpp"
#include "results/formats.hpp"
#include "results/page.hpp"

namespace pdetrial::harness {
namespace {

using problems::TextFile;
using results::Figure;
using results::Group;

constexpr std::size_t most_cases_with_figures = 12;

/// Writes files into a folder and keeps a list of them there. Files of an earlier list that these records no longer
/// give are removed, so that no stale table is left; no other file is.
class Outputs {
 public:
  Outputs(fs::path folder, std::string stamp) : folder_(std::move(folder)), stamp_(std::move(stamp)) {
    if (fs::exists(list())) before_ = Json::parse(TextFile::read(list()).text, nullptr, false);
  }

  [[nodiscard]] bool has_current(const std::string& file) const {
    const Json& files = results::field(before_, "files");
    return results::field(before_, "stamp") == stamp_ && std::find(files.begin(), files.end(), file) != files.end() &&
           std::all_of(files.begin(), files.end(),
                       [&](const Json& name) { return fs::exists(folder_ / results::text_of(name)); });
  }

  /// A path in a subfolder that no other name of this report has.
  std::string stem_for(const std::string& subfolder, const std::string& name) {
    const std::string stem = subfolder + "/" + results::file_name_for(name);
    const int count = ++stems_[stem];
    return count == 1 ? stem : fmt::format("{}+{}", stem, count);
  }

  void note(const std::string& file) { files_.insert(file); }

  void write(const std::string& file, std::string_view content) {
    results::write_file(folder_ / file, content);
    note(file);
  }

  void finish() {
    for (const Json& entry : results::field(before_, "files")) {
      const fs::path file = fs::path(results::text_of(entry)).lexically_normal();
      const bool ours = file.parent_path() == "tables" || file.parent_path() == "figures" || file == "report.html" ||
                        file == "results.json" || file == "results.csv";
      if (!ours || files_.contains(file)) continue;
      if (results::field(before_, "stamp") == stamp_) {
        note(file);
      } else {
        fs::remove(folder_ / file);
      }
    }
    results::write_file(list(), results::dump({{"stamp", stamp_}, {"files", files_}}));
  }

 private:
  [[nodiscard]] fs::path list() const { return folder_ / ".outputs.json"; }

  fs::path folder_;
  std::string stamp_;
  Json before_;
  std::set<std::string> files_;
  std::map<std::string, int> stems_;
};

std::string stamp_of(const results::Merged& merged) {
  std::string text = version();
  for (const char* key : {"name", "description", "protocol", "tables", "claims", "pictures"})
    text += results::dump(results::field(merged.study, key));
  for (const Json& record : merged.records) {
    for (const char* path : {"id", "case", "variant", "status", "time.total"})
      text += results::text_of(results::field(record, path));
  }
  return digest(text);
}

std::vector<Figure> figures_of(const results::Merged& merged) {
  const Group all = results::all_of(merged.records);
  const results::Palette palette(all);
  std::vector<Group> cases;
  for (const auto& entry : results::group_by_field(all, "case")) {
    if (cases.size() < most_cases_with_figures) cases.push_back(entry.second);
  }
  const auto sampled = [&](const Group& runs) -> results::SampledCase {
    try {
      return sample_case(runs, merged);
    } catch (const InputError& error) {
      fmt::print(stderr, "a figure of fields is left out: {}\n", error.what());
      return {};
    }
  };
  std::vector<Figure> figures;
  if (cases.size() > 1 && cases.size() <= 6) figures.push_back(results::overview_chart(cases, palette));
  for (const Json& picture : results::field(merged.study, "pictures")) {
    std::vector<results::SampledCase> parts;
    for (const Json& filter : picture.at("parts")) {
      const auto matching = results::group_by_field(results::matching(all, filter), "case");
      parts.push_back(matching.empty() ? results::SampledCase() : sampled(matching[0].second));
    }
    if (std::ranges::none_of(parts, [](const auto& part) { return part.runs.empty(); }))
      figures.push_back(results::mosaic(picture.at("title"), parts));
  }
  for (const Group& runs : cases) {
    std::ranges::move(results::charts_of(runs, palette), std::back_inserter(figures));
    std::ranges::move(results::field_figures(sampled(runs), palette), std::back_inserter(figures));
  }
  return figures;
}

void write_tables(const results::Merged& merged, const results::Report& report, const std::set<std::string>& formats,
                  Outputs& outputs) {
  if (formats.contains("json")) {
    std::string runs;
    for (const Json& record : merged.records) runs += (runs.empty() ? "\n" : ",\n") + results::dump(record);
    outputs.write("results.json", fmt::format("{{\"format\": {}, \"runs\": [{}\n]}}\n", results::format_version, runs));
  }
  if (formats.contains("csv")) outputs.write("results.csv", results::to_tidy_csv(merged.records));
  std::string whole =
      fmt::format("# {}\n\n{}\n", results::markdown_text(report.name), results::markdown_text(report.description));
  const std::string whole_stem = outputs.stem_for("tables", "README");
  for (const auto* tables : {&report.verdicts, &report.tables}) {
    for (const results::Table& table : *tables) {
      const std::string stem = outputs.stem_for("tables", table.name);
      if (formats.contains("json")) outputs.write(stem + ".json", results::dump(to_json(table)) + "\n");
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
                   Outputs& outputs) {
  Command command{tool("python"), "-I", shared_file("report/render.py"), fmt::format("{}", fmt::join(pictures, ","))};
  for (const Figure& figure : report.figures) {
    const std::string stem = outputs.stem_for("figures", figure.name);
    outputs.write(stem + ".vl.json", results::dump(figure.spec) + "\n");
    for (const std::string& format : pictures) outputs.note(fmt::format("{}.{}", stem, format));
    command.push_back(stem);
  }
  if (pictures.empty() || report.figures.empty()) return;
  if (const Finished finished = run_command(command, folder); finished.status != 0)
    throw std::runtime_error("the figures could not be rendered:\n" + finished.errors);
}

}  // namespace

void write_outputs(const results::Merged& merged, results::Report report, const fs::path& folder,
                   const std::set<std::string>& formats) {
  Outputs outputs(folder, stamp_of(merged));
  write_tables(merged, report, formats, outputs);
  std::vector<std::string> pictures{"svg", "pdf", "png"};
  std::erase_if(pictures, [&](const std::string& format) { return !formats.contains(format); });
  if (formats.contains("html") || !pictures.empty()) {
    report.figures = figures_of(merged);
    if (results::group_by_field(results::all_of(merged.records), "case").size() > most_cases_with_figures) {
      report.protocol.push_back(fmt::format("Figures are drawn for the first {} problems.", most_cases_with_figures));
    }
    write_figures(report, folder, pictures, outputs);
  }
  if (formats.contains("html"))
    outputs.write("report.html", to_page(report, TextFile::read(shared_file("report/page.html")).text,
                                         TextFile::read(shared_file("report/vega.js")).text));
  outputs.finish();
}

void update_outputs(const results::Merged& merged, const results::Report& report, const fs::path& folder,
                    bool with_page) {
  if (Outputs(folder, stamp_of(merged)).has_current(with_page ? "report.html" : "results.json")) return;
  std::set<std::string> formats{"json", "csv", "md"};
  if (with_page) formats.insert("html");
  write_outputs(merged, report, folder, formats);
}

}  // namespace pdetrial::harness
