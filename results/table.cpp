#include "results/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pdetrial::results {
namespace {

using Names = std::vector<std::string>;
using Key = std::vector<Json>;

std::string title_of(const std::string& path) {
  static const std::map<std::string, std::string> titles{{"label", "method"},
                                                         {"case", "problem"},
                                                         {"time.total", "time (s)"},
                                                         {"error.l2", "L2"},
                                                         {"error.relative_l2", "rel. L2"},
                                                         {"error.mse", "MSE"},
                                                         {"error.rms", "RMS"},
                                                         {"error.max", "max"},
                                                         {"solution_max", "largest value"},
                                                         {"error.nodal_rms", "nodal RMS"},
                                                         {"error.lift", "lift alone"},
                                                         {"residual.mse", "residual"},
                                                         {"residual.conditions", "conditions"},
                                                         {"observed_order", "order (expected)"}};
  const auto found = titles.find(path);
  return found != titles.end() ? found->second : path.starts_with("options.") ? path.substr(path.find('.') + 1) : path;
}

bool is_error(const std::string& metric) {
  return metric.starts_with("error") && metric != "error.lift" && !metric.ends_with(".uncertainty");
}

Cell summarise(const Group& runs, const std::string& metric) {
  Sample finite = sample_of(runs, metric);
  Cell cell{.value = finite_median(finite)};
  cell.runs = static_cast<int>(finite.size());
  cell.failed = static_cast<int>(std::erase(finite, HUGE_VAL));
  if (finite.size() > 1 && std::ranges::min(finite) < std::ranges::max(finite))
    cell.spread = {std::ranges::min(finite), std::ranges::max(finite)};
  if (cell.value) {
    cell.text = format_number(*cell.value, metric);
  } else if (const auto bad = std::ranges::find_if_not(runs, [](const Json* run) { return is_ok(*run); });
             bad != runs.end()) {
    cell.text = is_error(metric) ? text_of((*bad)->at("status")) : "";
  }
  if (is_error(metric)) cell.caveats = caveats_among(runs);
  return cell;
}

bool has_cell(const Table& table, const std::function<bool(const Cell&)>& holds) {
  return std::ranges::any_of(table.rows, [&](const auto& row) { return std::ranges::any_of(row, holds); });
}

class TableMaker {
 public:
  TableMaker(const Json& spec, const Group& records)
      : spec_(spec),
        runs_(runs_in_table(spec, records)),
        rows_(spec.value("rows", Names())),
        columns_(spec.value("columns", Names())),
        metrics_(spec.at("metrics").get<Names>()) {
    for (const char* name : {"label", "case"}) {
      if (!is_shown(name) && group_by_field(runs_, name).size() > 1) rows_.insert(rows_.begin(), name);
    }
    // An option that is swept needs no mention where it is a row or column, or has one value in this table.
    for (const auto& [label, runs] : group_by_field(runs_, "label")) {
      Names& silent = silent_[label];
      std::set<std::string> swept;
      for (const auto& entry : group_by_field(runs, "problem_hash"))
        swept.merge(entry.second[0]->at("swept").get<std::set<std::string>>());
      for (const std::string& path : swept) {
        if (is_shown(path) || is_shown(title_of(path)) || group_by_field(runs, path).size() == 1)
          silent.push_back(path);
      }
    }
    const Group classical = those(runs_, [](const Json& run) { return field(run, "classical") == true; });
    for (const auto& [key, runs] : group_by(
             classical, [&](const Json& run) { return std::pair(text_of(run.at("case")), series_of(run, {"grid"})); }))
      add_orders(runs);
  }

  Table make() {
    Table table{.name = spec_.at("name"), .title = spec_.value("title", spec_.at("name")), .key_columns = rows_.size()};
    for (const std::string& name : rows_) table.columns.push_back({"", title_of(name)});
    const auto by_row = ordered(runs_, rows_);
    for (const auto& [key, runs] : by_row) {
      auto& row = table.rows.emplace_back();
      for (const Json& value : key)
        row.push_back(
            {.text = text_of(value), .value = value.is_number() ? std::optional<double>(value) : std::nullopt});
    }
    std::vector<std::map<Key, Group>> cells;
    for (const auto& row : by_row) {
      const auto groups = group_by(row.second, [&](const Json& run) { return key_of(run, columns_); });
      cells.emplace_back(groups.begin(), groups.end());
    }
    for (const auto& column : ordered(runs_, columns_)) {
      for (const std::string& metric : metrics_) add_columns(table, column.first, metric, cells);
    }
    for (const auto& [key, places] : rivals_) mark_best(table, places);
    add_notes(table);
    return table;
  }

 private:
  using Place = std::pair<std::size_t, std::size_t>;

  [[nodiscard]] bool is_shown(const std::string& name) const {
    return std::ranges::count(rows_, name) + std::ranges::count(columns_, name) > 0;
  }

  [[nodiscard]] Key key_of(const Json& run, const Names& names) const {
    Key key;
    for (const std::string& name : names)
      key.push_back(name == "label" ? Json(series_of(run, silent_.at(run.at("label")))) : field(run, name));
    return key;
  }

  /// Numbers rise; names keep the study's order.
  [[nodiscard]] std::vector<std::pair<Key, Group>> ordered(const Group& runs, const Names& names) const {
    auto groups = group_by(runs, [&](const Json& run) { return key_of(run, names); });
    std::map<Json, double> first_seen;
    for (const auto& group : groups) {
      for (const Json& value : group.first)
        first_seen.emplace(value, value.is_number() ? value.get<double>() : static_cast<double>(first_seen.size()));
    }
    std::ranges::stable_sort(groups, [&](const auto& a, const auto& b) {
      const auto rank = [&](const Json& value) { return first_seen.at(value); };
      return std::ranges::lexicographical_compare(a.first, b.first, {}, rank, rank);
    });
    return groups;
  }

  /// For one series of a classical method: the order from each grid's coarser neighbour.
  void add_orders(const Group& series) {
    const auto by_grid = ordered(those(series, [](const Json& run) { return number(run, "options.grid").has_value(); }),
                                 {"options.grid"});
    for (std::size_t i = 1; i < by_grid.size(); ++i) {
      const auto coarse = median_of(by_grid[i - 1].second, "error.rms");
      const auto fine = median_of(by_grid[i].second, "error.rms");
      if (!coarse || !fine || !(*coarse * *fine > 0) || !can_be_ranked(*by_grid[i].second[0])) continue;
      const double refinement = (by_grid[i].first[0].get<double>() - 1) / (by_grid[i - 1].first[0].get<double>() - 1);
      orders_[by_grid[i].second[0]] = std::log(*coarse / *fine) / std::log(refinement);
    }
  }

  [[nodiscard]] Cell cell_for(const Group& runs, const std::string& metric) const {
    if (metric != "observed_order") return summarise(runs, metric);
    const auto order = orders_.find(runs[0]);
    if (order == orders_.end()) return {};
    const std::string expected = text_of(field(*runs[0], "expected_order"));
    return {.text = fmt::format("{:.2f}{}", order->second, expected.empty() ? "" : " (" + expected + ")"),
            .value = order->second};
  }

  [[nodiscard]] Cell printed_for(const Json& run, const std::string& metric) const {
    for (const Json& entry : field(spec_, "printed")) {
      if (!entry.value(metric, Json()).is_number() || !matches(run, entry.at("where"))) continue;
      const double value = entry[metric];
      return {.text = format_number(value, metric), .value = value};
    }
    return {};
  }

  /// A metric's column and, beside it, the printed one. A column with nothing in it is left out.
  void add_columns(Table& table, const Key& key, const std::string& metric,
                   const std::vector<std::map<Key, Group>>& cells) {
    std::vector<std::string> heading;
    for (std::size_t i = 0; i < key.size(); ++i)
      heading.push_back((key[i].is_number() ? title_of(columns_[i]) + " " : "") + text_of(key[i]));
    for (const bool printed : {false, true}) {
      std::vector<Cell> column(cells.size());
      for (std::size_t row = 0; row < cells.size(); ++row) {
        const auto found = cells[row].find(key);
        if (found == cells[row].end()) continue;
        const Json& run = *found->second[0];
        column[row] = printed ? printed_for(run, metric) : cell_for(found->second, metric);
        if (printed || !is_error(metric) || !column[row].value ||
            std::ranges::any_of(column[row].caveats, &Caveat::voids_ranking))
          continue;
        Key rivalry{metric};
        for (const Names* names : {&rows_, &columns_}) {
          for (const std::string& name : *names) rivalry.push_back(name == "label" ? Json() : field(run, name));
        }
        rivals_[rivalry].emplace_back(row, table.columns.size());
      }
      if (std::ranges::all_of(column, &std::string::empty, &Cell::text)) continue;
      table.columns.push_back(
          {fmt::format("{}", fmt::join(heading, ", ")), printed ? "printed" : title_of(metric), metric});
      for (std::size_t row = 0; row < cells.size(); ++row) table.rows[row].push_back(column[row]);
    }
  }

  static void mark_best(Table& table, const std::vector<Place>& places) {
    const auto cell_at = [&](const Place& place) -> Cell& { return table.rows[place.first][place.second]; };
    if (places.size() > 1)
      cell_at(std::ranges::min(places, {}, [&](const Place& place) { return cell_at(place).value; })).best = true;
  }

  void add_notes(Table& table) const {
    if (spec_.contains("note")) table.notes.push_back(spec_["note"]);
    explain_caveats(table);
    if (has_cell(table, [](const Cell& cell) { return cell.runs > 1; })) {
      table.notes.emplace_back("Medians over seeds, with the range in brackets. A failed run counts as the worst.");
    } else if (most_seeds(runs_) == 1) {
      table.notes.emplace_back("One seed.");
    }
    if (std::ranges::any_of(metrics_, [](const std::string& metric) { return metric.starts_with("time."); })) {
      if (const Names unequal = unequal_conditions(runs_); !unequal.empty())
        table.notes.push_back(fmt::format("Times come from different {}.", fmt::join(unequal, ", ")));
    }
  }

  const Json& spec_;
  Group runs_;
  Names rows_;
  Names columns_;
  Names metrics_;
  std::map<std::string, Names> silent_;
  std::map<const Json*, double> orders_;
  std::map<Key, std::vector<Place>> rivals_;
};

}  // namespace

std::string Cell::marks() const {
  std::string all;
  for (const Caveat& caveat : caveats) all += caveat.mark;
  return all;
}

std::string Cell::details() const {
  std::string all;
  if (spread) all += fmt::format(" [{:.2g}, {:.2g}]", spread->low, spread->high);
  if (failed > 0 && runs > 1) all += fmt::format(" ({}/{} failed)", failed, runs);
  return all;
}

void explain_caveats(Table& table) {
  for (const Caveat& caveat : all_caveats()) {
    const auto is_marked = [&](const Cell& cell) {
      return std::ranges::count(cell.caveats, caveat.name, &Caveat::name) > 0;
    };
    if (has_cell(table, is_marked)) table.notes.push_back(fmt::format("{} {}.", caveat.mark, caveat.meaning));
  }
}

Group runs_in_table(const Json& spec, const Group& records) {
  Names needed = spec.value("rows", Names());
  std::ranges::copy(spec.value("columns", Names()), std::back_inserter(needed));
  return those(records, [&](const Json& run) {
    return matches(run, field(spec, "where")) &&
           std::ranges::none_of(needed, [&](const std::string& name) { return field(run, name).is_null(); });
  });
}

Table make_table(const Json& spec, const Group& records) { return TableMaker(spec, records).make(); }

Json default_table_specs(const Group& records, const std::vector<std::string>& options) {
  Json specs = Json::array();
  for (const auto& [name, runs] : group_by_field(records, "case")) {
    const auto add = [&](const std::string& suffix, const Names& rows, const Names& columns, const Names& metrics) {
      specs.push_back({{"name", name + " " + suffix},
                       {"title", name + ", " + suffix},
                       {"where", {{"case", name}}},
                       {"rows", rows},
                       {"columns", columns},
                       {"metrics", metrics}});
    };
    const Group succeeded = those(runs, is_ok);
    const std::string error =
        !succeeded.empty() && !number(*succeeded[0], "error.relative_l2") ? "error.rms" : "error.relative_l2";
    add("by grid", {"label"}, {"options.grid"}, {error, "time.total", "observed_order"});
    const auto sweeps_architecture = [](const Json* run) {
      return std::ranges::any_of(run->at("swept"),
                                 [](const Json& path) { return path == "options.layers" || path == "options.width"; });
    };
    if (std::ranges::any_of(runs, sweeps_architecture))
      add("by architecture", {"label", "options.layers"}, {"options.width"}, {error, "time.total"});
    for (const std::string& option : options)
      add("by " + option, {"label"}, {"options." + option}, {error, "time.total"});
    add("all measures", {"label"}, {},
        {"time.total", "loss", "error.l2", "error.rms", "error.relative_l2", "error.max", "residual.mse",
         "residual.conditions"});
  }
  return specs;
}

}  // namespace pdetrial::results
