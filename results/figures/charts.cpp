#include "results/figures/charts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/mapping.hpp"
#include "results/records/variants.hpp"

namespace pdetrial::results {
namespace {

Json tooltips(std::initializer_list<const char*> numbers) {
  Json list{{{"field", "variant"}}};
  for (const char* name : numbers) list.push_back({{"field", name}, {"type", "quantitative"}, {"format", ".3~g"}});
  return list;
}

/// A row of medians for each variant with a result.
Json variant_rows(const Group& runs) {
  const Measure measure = ranking_error(runs).measure;
  Json rows = Json::array();
  for (const auto& [variant, seeds] : group_by(runs, &Record::variant)) {
    const auto error = median_of(seeds, measure);
    if (!error) continue;
    const Record& run = *seeds[0];
    Json& row = rows.emplace_back(Json{{"label", run.label},
                                       {"variant", variant},
                                       {"case", run.case_name},
                                       {"series", series_over_grids(run)},
                                       {"error", std::max(*error, 1e-17)},
                                       {"seconds", std::max(median_of(seeds, seconds_of).value_or(0), 1e-6)},
                                       {"kind", run.classical ? "classical" : "neural"},
                                       {"ranked", can_all_be_ranked(seeds)}});
    for (const char* option : {"grid", "layers", "width"}) row[option] = json_of(value_of(run.options, option));
  }
  return rows;
}

bool has_unranked(const Json& rows) {
  return std::any_of(rows.begin(), rows.end(), [](const Json& row) { return row["ranked"] == false; });
}

/// Lines through each series, and a mark for each variant.
Json lines_and_points(const Json& rows, const Palette& palette) {
  const Json colour = palette.encoding(rows);
  const Json shape{{"field", "kind"},
                   {"title", nullptr},
                   {"scale", {{"domain", {"classical", "neural"}}, {"range", {"square", "circle"}}}}};
  Json layers{{{"mark", {{"type", "line"}, {"strokeWidth", 1}, {"opacity", 0.6}}},
               {"encoding", {{"color", colour}, {"detail", {{"field", "series"}}}, {"order", {{"field", "grid"}}}}}}};
  for (const bool ranked : {true, false}) {
    layers.push_back(
        {{"transform", {{{"filter", {{"field", "ranked"}, {"equal", ranked}}}}}},
         {"mark", {{"type", "point"}, {"filled", ranked}, {"size", 45}, {"opacity", 0.9}, {"strokeWidth", 1.2}}},
         {"encoding", {{"color", colour}, {"shape", shape}, {"tooltip", tooltips({"error", "seconds"})}}}});
  }
  return layers;
}

Json error_against_time(const Json& rows, const std::string& error_title, const Palette& palette) {
  Json layers = lines_and_points(rows, palette);
  layers.insert(layers.begin(), Json::parse(R"({
    "transform": [{"filter": "datum.ranked"}, {"window": [{"op": "min", "field": "error", "as": "error"}], "sort": [{"field": "seconds"}], "groupby": ["case"]}],
    "mark": {"type": "line", "interpolate": "step-after", "color": "#ccc", "strokeWidth": 5}})"));
  return {{"width", 400},
          {"height", 290},
          {"layer", layers},
          {"encoding",
           {{"x", log_encoding(rows, "seconds", "time (s)")}, {"y", log_encoding(rows, "error", error_title)}}}};
}

/// What a mark stands for.
std::string seeds_note(const Group& runs) {
  const std::size_t seeds = most_seeds(runs);
  if (seeds == 0) return "One run each.";
  return seeds == 1 ? "One seed." : "Medians over seeds.";
}

std::string frontier_note(const Group& runs, const Json& rows) {
  return fmt::format("{} Grey: the best error for the time.{}", seeds_note(runs),
                     has_unranked(rows) ? " Hollow: not ranked." : "");
}

std::string orders_note(const Group& runs) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> shown;
  for (const auto& [name, series] : group_by(filtered(runs, &Record::classical), series_over_grids)) {
    const std::vector<ObservedOrder> orders = observed_orders(series);
    if (!orders.empty() && shown.size() < most_shown)
      shown.push_back(fmt::format("{} {:.1f}", name, orders.back().order));
  }
  return shown.empty() ? seeds_note(runs) : fmt::format("Orders on the finest grids: {}", fmt::join(shown, ", "));
}

std::optional<Figure> error_against_grid(const Group& runs, const Json& all_rows, const Palette& palette) {
  std::map<std::string, std::map<double, const Json*>> by_series;
  for (const Json& row : all_rows) {
    if (row["grid"].is_number()) by_series[row["series"]][row["grid"]] = &row;
  }
  Json rows = Json::array();
  std::set<double> grids;
  for (const auto& [series, by_grid] : by_series) {
    if (by_grid.size() < 2) continue;
    for (const auto& [grid, row] : by_grid) {
      rows.push_back(*row);
      grids.insert(grid);
    }
  }
  if (rows.empty()) return std::nullopt;
  const Json x{
      {"field", "grid"},
      {"type", "quantitative"},
      {"title", "points along each axis"},
      {"axis", {{"values", grids}, {"format", "d"}}},
      {"scale", {{"type", "log"}, {"nice", false}, {"domain", {*grids.begin() / 1.08, *grids.rbegin() * 1.08}}}}};
  return make_figure(runs[0]->case_name, "error against grid", orders_note(runs),
                     {{"data", {{"values", rows}}},
                      {"width", 400},
                      {"height", 290},
                      {"layer", lines_and_points(rows, palette)},
                      {"encoding", {{"x", x}, {"y", log_encoding(rows, "error", ranking_error(runs).title)}}}});
}

/// A checkpoint by its place in the history or, from `length` on, the result.
HistoryEntry entry_of(const Record& run, std::size_t place, std::size_t length) {
  if (place < length) return run.history[place];
  return {.step = run.steps.value_or(0), .loss = run.loss, .error = run.error.relative_l2};
}

/// The seeds' checkpoints, matched by their place in the history, and then their results.
void add_history_rows(const Group& seeds, Json& rows) {
  std::size_t length = std::numeric_limits<std::size_t>::max();
  for (const Record* run : seeds) length = std::min(length, run->history.size());
  for (std::size_t i = 0; length > 0 && i <= length; ++i) {
    Json row{{"label", seeds[0]->label}, {"variant", seeds[0]->variant}};
    const auto add = [&](const std::string& name, auto member) {
      Sample sample;
      for (const Record* run : seeds) {
        if (const std::optional<double> value = entry_of(*run, i, length).*member; value > 0) sample.push_back(*value);
      }
      if (sample.size() == seeds.size())
        row.update({{name, median(sample)},
                    {name + "_low", std::ranges::min(sample)},
                    {name + "_high", std::ranges::max(sample)}});
    };
    add("step", &HistoryEntry::step);
    add("loss", &HistoryEntry::loss);
    add("error", &HistoryEntry::error);
    if (row.contains("step")) rows.push_back(row);
  }
}

std::optional<Figure> training(const Group& runs, const Palette& palette) {
  Json rows = Json::array();
  for (const Group& variant : best_variants(runs)) add_history_rows(filtered(variant, &Record::is_ok), rows);
  if (rows.empty()) return std::nullopt;
  Json panels = Json::array();
  for (const auto& [name, title] :
       {std::pair<std::string, const char*>("loss", "each method's own loss"), {"error", "relative L2 error"}}) {
    const Json y = log_encoding(rows, name, title);
    Json low = y;
    low["field"] = name + "_low";
    panels.push_back({{"width", 290},
                      {"height", 240},
                      {"transform", {{{"filter", {{"field", name}, {"gt", 0}}}}}},
                      {"encoding", {{"x", log_encoding(rows, "step", "step")}, {"color", palette.encoding(rows)}}},
                      {"layer",
                       {{{"mark", {{"type", "area"}, {"opacity", 0.2}}},
                         {"encoding", {{"y", low}, {"y2", {{"field", name + "_high"}}}}}},
                        {{"mark", {{"type", "line"}, {"strokeWidth", 1.5}, {"point", {{"size", 12}}}}},
                         {"encoding", {{"y", y}, {"tooltip", tooltips({"step", "loss", "error"})}}}}}}});
  }
  return make_figure(runs[0]->case_name, "training",
                     most_seeds(runs) > 1 ? "Each method's best variant: the median, and the range over seeds."
                                          : "Each method's best variant, with one seed.",
                     {{"data", {{"values", rows}}}, {"hconcat", panels}});
}

std::optional<Figure> architectures(const Group& runs, const Json& all_rows) {
  std::map<std::string, std::map<std::pair<double, double>, Json>> by_label;
  for (const Json& row : all_rows) {
    if (!row["layers"].is_number() || !row["width"].is_number()) continue;
    Json& kept = by_label[row["label"]][{row["layers"], row["width"]}];
    if (kept.is_null() || row["grid"] > kept["grid"] || (row["grid"] == kept["grid"] && row["error"] < kept["error"]))
      kept = row;
  }
  Json rows = Json::array();
  for (const auto& label : by_label) {
    for (const auto& entry : label.second) {
      if (label.second.size() > 1) rows.push_back(entry.second);
    }
  }
  if (rows.empty()) return std::nullopt;
  Json colour = log_encoding(rows, "error", ranking_error(runs).title);
  colour["legend"] = std::exchange(colour["axis"], nullptr);
  colour.erase("axis");
  colour["scale"]["scheme"] = "viridis";
  const double middle =
      std::sqrt(colour["scale"]["domain"][0].get<double>() * colour["scale"]["domain"][1].get<double>());
  const Json ink{{"condition", {{"test", {{"field", "error"}, {"lt", middle}}}, {"value", "white"}}},
                 {"value", "black"}};
  const Json cells{{"width", 160},
                   {"height", 110},
                   {"encoding",
                    {{"x", {{"field", "width"}, {"type", "ordinal"}, {"axis", {{"labelAngle", 0}}}}},
                     {"y", {{"field", "layers"}, {"type", "ordinal"}}},
                     {"tooltip", tooltips({"error", "seconds"})}}},
                   {"layer",
                    {{{"mark", "rect"}, {"encoding", {{"color", colour}}}},
                     {{"mark", {{"type", "text"}, {"fontSize", 10}}},
                      {"encoding", {{"text", {{"field", "error"}, {"format", ".1e"}}}, {"color", ink}}}}}}};
  return make_figure(runs[0]->case_name, "architectures",
                     has_unranked(rows) ? "On the finest grid. Some errors cannot be ranked; the tables mark them."
                                        : "On the finest grid.",
                     {{"data", {{"values", rows}}},
                      {"facet", {{"field", "label"}, {"title", nullptr}}},
                      {"columns", 3},
                      {"spec", cells},
                      {"resolve", {{"scale", {{"x", "independent"}, {"y", "independent"}}}}}});
}

}  // namespace

std::vector<Figure> charts_of(const Group& runs, const Palette& palette) {
  const Json rows = variant_rows(runs);
  if (rows.empty()) return {};
  Json spec = error_against_time(rows, ranking_error(runs).title, palette);
  spec["data"]["values"] = rows;
  std::vector figures{make_figure(runs[0]->case_name, "error against time", frontier_note(runs, rows), spec)};
  for (const auto& figure :
       {error_against_grid(runs, rows, palette), training(runs, palette), architectures(runs, rows)}) {
    if (figure) figures.push_back(*figure);
  }
  return figures;
}

Figure overview_chart(const std::vector<Group>& cases, const Palette& palette) {
  Json rows = Json::array();
  Group all;
  for (const Group& runs : cases) {
    std::ranges::copy(variant_rows(runs), std::back_inserter(rows));
    all.insert(all.end(), runs.begin(), runs.end());
  }
  Json panel = error_against_time(rows, "relative L2 error", palette);
  panel.update({{"width", 330}, {"height", 240}});
  return make_figure("", "error against time", frontier_note(all, rows),
                     {{"data", {{"values", rows}}},
                      {"facet", {{"field", "case"}, {"title", nullptr}, {"sort", nullptr}}},
                      {"columns", 2},
                      {"spec", panel},
                      {"resolve", {{"axis", {{"x", "independent"}}}}}});
}

}  // namespace pdetrial::results
