#include "results/tables/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "results/records/variants.hpp"

namespace pdetrial::results {
namespace {

using Key = std::vector<Value>;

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
  if (const auto found = titles.find(path); found != titles.end()) return found->second;
  return path.starts_with("options.") ? path.substr(path.find('.') + 1) : path;
}

Cell summarise(const Group& runs, const Metric& metric) {
  Sample finite = sample_of(runs, metric);
  Cell cell{.value = finite_median(finite)};
  cell.runs = static_cast<int>(finite.size());
  cell.failed = static_cast<int>(std::erase(finite, HUGE_VAL));
  if (finite.size() > 1 && std::ranges::min(finite) < std::ranges::max(finite))
    cell.spread = {std::ranges::min(finite), std::ranges::max(finite)};
  if (cell.value) cell.text = format_number(*cell.value, metric.notation());
  if (!metric.ranks_methods()) return cell;
  const auto unsuccessful = std::ranges::find_if_not(runs, &Record::is_ok);
  if (!cell.value && unsuccessful != runs.end()) cell.text = name_of((*unsuccessful)->status);
  cell.caveats = caveats_among(runs);
  return cell;
}

bool varies(const Group& runs, const std::string& path) {
  const Value first = runs.empty() ? Value() : field(*runs[0], path);
  return std::ranges::any_of(runs, [&](const Record* run) { return field(*run, path) != first; });
}

bool has_cell(const Table& table, const std::function<bool(const Cell&)>& holds) {
  return std::ranges::any_of(table.rows, [&](const auto& row) { return std::ranges::any_of(row, holds); });
}

class TableMaker {
 public:
  TableMaker(const TableSpec& spec, const Group& records)
      : spec_(spec), runs_(runs_in_table(spec, records)), rows_(spec.rows), columns_(spec.columns) {
    for (const char* name : {"label", "case"}) {
      if (!is_shown(name) && varies(runs_, name)) rows_.insert(rows_.begin(), name);
    }
    for (const auto& [label, runs] : group_by(runs_, &Record::label)) unmentioned_[label] = unmentioned_options(runs);
    const auto series_in_case = [](const Record& run) { return std::pair(run.case_name, series_over_grids(run)); };
    for (const auto& series : group_by(filtered(runs_, &Record::classical), series_in_case)) {
      for (const auto& [run, order] : observed_orders(series.second)) orders_[run] = order;
    }
  }

  Table make() {
    Table table{.name = spec_.name, .title = spec_.title.value_or(spec_.name), .key_columns = rows_.size()};
    for (const std::string& name : rows_) table.columns.push_back({"", title_of(name)});
    const auto by_row = ordered(runs_, rows_);
    for (const auto& [key, runs] : by_row) {
      auto& row = table.rows.emplace_back();
      for (const Value& value : key) row.push_back({.text = to_string(value), .value = number_in(value)});
    }
    std::vector<std::map<Key, Group>> cells;
    for (const auto& row : by_row) {
      const auto groups = group_by(row.second, [&](const Record& run) { return key_of(run, columns_); });
      cells.emplace_back(groups.begin(), groups.end());
    }
    for (const auto& column : ordered(runs_, columns_)) {
      for (const std::string& path : spec_.metrics) add_columns(table, column.first, Metric(path), cells);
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

  /// An option that is swept needs no mention in a label where it is a row or column, or has one value in this table.
  [[nodiscard]] Paths unmentioned_options(const Group& same_label) const {
    std::set<std::string> swept;
    for (const auto& [hash, runs] : group_by(same_label, &Record::problem_hash))
      swept.insert(runs[0]->swept.begin(), runs[0]->swept.end());
    Paths unmentioned;
    std::ranges::copy_if(swept, std::back_inserter(unmentioned), [&](const std::string& path) {
      return is_shown(path) || is_shown(title_of(path)) || !varies(same_label, path);
    });
    return unmentioned;
  }

  [[nodiscard]] Key key_of(const Record& run, const Paths& names) const {
    Key key;
    for (const std::string& name : names)
      key.push_back(name == "label" ? series_of(run, unmentioned_.at(run.label)) : field(run, name));
    return key;
  }

  /// Numbers rise; names keep the study's order.
  [[nodiscard]] std::vector<std::pair<Key, Group>> ordered(const Group& runs, const Paths& names) const {
    auto groups = group_by(runs, [&](const Record& run) { return key_of(run, names); });
    std::map<Value, double> first_seen;
    for (const auto& group : groups) {
      for (const Value& value : group.first)
        first_seen.emplace(value, number_in(value).value_or(static_cast<double>(first_seen.size())));
    }
    std::ranges::stable_sort(groups, [&](const auto& a, const auto& b) {
      const auto rank = [&](const Value& value) { return first_seen.at(value); };
      return std::ranges::lexicographical_compare(a.first, b.first, {}, rank, rank);
    });
    return groups;
  }

  [[nodiscard]] Cell cell_for(const Group& runs, const Metric& metric) const {
    if (metric.path() != observed_order_path) return summarise(runs, metric);
    const auto order = orders_.find(runs[0]);
    if (order == orders_.end()) return {};
    const std::optional<int> expected = runs[0]->expected_order;
    return {.text = fmt::format("{:.2f}{}", order->second, expected ? fmt::format(" ({})", *expected) : ""),
            .value = order->second};
  }

  [[nodiscard]] Cell printed_for(const Record& run, const Metric& metric) const {
    for (const auto& [where, values] : spec_.printed) {
      const auto found = values.find(metric.path());
      if (found != values.end() && matches(run, where))
        return {.text = format_number(found->second, metric.notation()), .value = found->second};
    }
    return {};
  }

  /// Cells that share this differ only in their method.
  [[nodiscard]] Key rivalry_of(const Record& run, const Metric& metric) const {
    Key key{metric.path()};
    for (const Paths* names : {&rows_, &columns_}) {
      for (const std::string& name : *names) key.push_back(name == "label" ? Value() : field(run, name));
    }
    return key;
  }

  /// A metric's column and, beside it, the printed one. A column with nothing in it is left out.
  void add_columns(Table& table, const Key& key, const Metric& metric, const std::vector<std::map<Key, Group>>& cells) {
    std::vector<std::string> heading;
    for (std::size_t i = 0; i < key.size(); ++i)
      heading.push_back((number_in(key[i]) ? title_of(columns_[i]) + " " : "") + to_string(key[i]));
    for (const bool printed : {false, true}) {
      std::vector<Cell> column(cells.size());
      for (std::size_t row = 0; row < cells.size(); ++row) {
        const auto found = cells[row].find(key);
        if (found == cells[row].end()) continue;
        const Record& run = *found->second[0];
        column[row] = printed ? printed_for(run, metric) : cell_for(found->second, metric);
        if (!printed && metric.ranks_methods() && column[row].value &&
            std::ranges::none_of(column[row].caveats, voids_ranking))
          rivals_[rivalry_of(run, metric)].emplace_back(row, table.columns.size());
      }
      if (std::ranges::all_of(column, &std::string::empty, &Cell::text)) continue;
      table.columns.push_back(
          {fmt::format("{}", fmt::join(heading, ", ")), printed ? "printed" : title_of(metric.path()), metric.path()});
      for (std::size_t row = 0; row < cells.size(); ++row) table.rows[row].push_back(column[row]);
    }
  }

  static void mark_best(Table& table, const std::vector<Place>& places) {
    const auto cell_at = [&](const Place& place) -> Cell& { return table.rows[place.first][place.second]; };
    if (places.size() > 1)
      cell_at(std::ranges::min(places, {}, [&](const Place& place) { return cell_at(place).value; })).best = true;
  }

  void add_notes(Table& table) const {
    if (!spec_.note.empty()) table.notes.push_back(spec_.note);
    explain_caveats(table);
    if (has_cell(table, [](const Cell& cell) { return cell.runs > 1; })) {
      table.notes.emplace_back("Medians over seeds, with the range in brackets. A failed run counts as the worst.");
    } else if (most_seeds(runs_) == 1) {
      table.notes.emplace_back("One seed.");
    }
    if (std::ranges::any_of(spec_.metrics, [](const std::string& path) { return Metric(path).is_time(); })) {
      if (const auto unequal = unequal_conditions(runs_); !unequal.empty())
        table.notes.push_back(fmt::format("Times come from different {}.", fmt::join(unequal, ", ")));
    }
  }

  const TableSpec& spec_;
  Group runs_;
  Paths rows_;
  Paths columns_;
  std::map<std::string, Paths> unmentioned_;
  std::map<const Record*, double> orders_;
  std::map<Key, std::vector<Place>> rivals_;
};

}  // namespace

std::string Cell::marks() const {
  std::string all;
  for (const Caveat caveat : caveats) all += mark_of(caveat);
  return all;
}

std::string Cell::details() const {
  std::string all;
  if (spread) all += fmt::format(" [{:.2g}, {:.2g}]", spread->low, spread->high);
  if (failed > 0 && runs > 1) all += fmt::format(" ({}/{} failed)", failed, runs);
  return all;
}

void explain_caveats(Table& table) {
  std::set<Caveat> caveats;
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) caveats.insert(cell.caveats.begin(), cell.caveats.end());
  }
  for (const Caveat caveat : caveats) table.notes.push_back(fmt::format("{} {}.", mark_of(caveat), meaning_of(caveat)));
}

Group runs_in_table(const TableSpec& spec, const Group& records) {
  return filtered(records, [&](const Record& run) {
    const auto has = [&](const std::string& path) { return is_set(field(run, path)); };
    return matches(run, spec.where) && std::ranges::all_of(spec.rows, has) && std::ranges::all_of(spec.columns, has);
  });
}

Table make_table(const TableSpec& spec, const Group& records) { return TableMaker(spec, records).make(); }

std::vector<TableSpec> default_table_specs(const Group& runs, const std::vector<std::string>& options) {
  const std::string& name = runs[0]->case_name;
  std::vector<TableSpec> specs;
  const auto add = [&](const std::string& suffix, const Paths& rows, const Paths& columns, const Paths& metrics) {
    specs.push_back({.name = name + " " + suffix,
                     .title = name + ", " + suffix,
                     .rows = rows,
                     .columns = columns,
                     .metrics = metrics});
  };
  const Group succeeded = filtered(runs, &Record::is_ok);
  const std::string error = !succeeded.empty() && !succeeded[0]->error.relative_l2 ? "error.rms" : "error.relative_l2";
  const auto any_has = [&](const char* option) {
    return std::ranges::any_of(runs, [&](const Record* run) { return run->number(option).has_value(); });
  };
  if (any_has("grid")) add("by grid", {"label"}, {"options.grid"}, {error, "time.total", observed_order_path});
  if (any_has("tolerance")) add("by tolerance", {"label"}, {"options.tolerance"}, {error, "time.total"});
  const auto sweeps_architecture = [](const Record* run) {
    return std::ranges::count(run->swept, "options.layers") + std::ranges::count(run->swept, "options.width") > 0;
  };
  if (std::ranges::any_of(runs, sweeps_architecture))
    add("by architecture", {"label", "options.layers"}, {"options.width"}, {error, "time.total"});
  for (const std::string& option : options)
    add("by " + option, {"label"}, {"options." + option}, {error, "time.total"});
  add("all measures", {"label"}, {},
      {"time.total", "loss", "error.l2", "error.rms", "error.relative_l2", "error.max", "residual.mse",
       "residual.conditions"});
  return specs;
}

}  // namespace pdetrial::results
