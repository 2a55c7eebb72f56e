#pragma once

#include "results/records/listing.hpp"
#include "results/statistics/samples.hpp"

namespace pdetrial::results {

/// A metric that no record holds, since it takes two grids.
inline constexpr const char* observed_order_path = "observed_order";

struct Cell {
  /// What is shown: a name, a number, or why there is none.
  std::string text{};
  /// The median over seeds, and the least and greatest among the runs that succeeded.
  std::optional<double> value{};
  std::optional<Interval> spread{};
  int runs = 0;
  int failed = 0;
  std::set<Caveat> caveats{};
  /// The lowest error among the methods that share all else.
  bool best = false;

  /// These two follow `text`: the caveats' marks, and then the spread and the failures.
  [[nodiscard]] std::string marks() const;
  [[nodiscard]] std::string details() const;
};

struct Column {
  /// Neighbours with one group share a heading. The columns that name a row have none.
  std::string group;
  std::string title;
  /// The record's field, which says how its numbers are written.
  std::string field{};
};

/// The one model behind every format.
struct Table {
  std::string name;
  std::string title;
  std::vector<std::string> notes{};
  std::size_t key_columns = 0;
  std::vector<Column> columns{};
  std::vector<std::vector<Cell>> rows{};
};

/// Adds a note for each caveat that marks a cell.
void explain_caveats(Table& table);

/// Lays runs out as a study's [[tables]] entry says. No cell pools runs that differ in more than their seed: what else
/// varies is added to the names.
Table make_table(const TableSpec& spec, const Group& records);

/// The runs that such a table shows.
Group runs_in_table(const TableSpec& spec, const Group& records);

/// For one case's runs: by grid, by architecture if that is swept, by each of `options`, and one with every measure.
std::vector<TableSpec> default_table_specs(const Group& runs, const std::vector<std::string>& options = {});

}  // namespace pdetrial::results
