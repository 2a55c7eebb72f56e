#include "results/tables/tidy.hpp"

#include <unordered_map>

#include "core/mapping.hpp"
#include "results/tables/escaping.hpp"
#include "results/tables/layout.hpp"

namespace pdetrial::results {
namespace {

/// Calls `add(path, value)` for each value that is not null.
template <class Add>
void flatten(const Json& value, const std::string& path, const Add& add) {
  if (value.is_object()) {
    for (const auto& [key, inner] : value.get_ref<const Json::object_t&>())
      flatten(inner, path.empty() ? key : path + "." + key, add);
  } else if (path == "caveats") {
    add(path, joined(value, " ", [](const Json& name) { return name.get<std::string>(); }));
  } else if (!value.is_array() && !value.is_null()) {
    add(path, value);
  }
}

}  // namespace

TidyTable tidy_table(const Records& records) {
  TidyTable table{
      .header = {"id", "problem", "method", "label", "variant", "seed", "status", "options.grid", "options.layers",
                 "options.width", "time.total", "loss", "error.l2", "error.rms", "error.relative_l2"},
      .rows = {}};
  std::unordered_map<std::string, std::size_t> place;
  for (const std::string& name : table.header) place.emplace(name, place.size());
  for (const Record& record : records) {
    std::vector<Json>& row = table.rows.emplace_back();
    flatten(to_json(record), "", [&](const std::string& path, Json value) {
      const auto [entry, added] = place.try_emplace(path, place.size());
      if (added) table.header.push_back(path);
      row.resize(table.header.size());
      row[entry->second] = std::move(value);
    });
  }
  for (std::vector<Json>& row : table.rows) row.resize(table.header.size());
  return table;
}

std::string to_csv(const TidyTable& table) {
  const auto cell_text = [](const Json& cell) {
    if (cell.is_number_integer()) return cell.dump();
    const std::string text = to_string(value_of_json(cell));
    return cell.is_number() ? text : csv_text(text);
  };
  std::string text = joined(table.header, ",", csv_text) + "\n";
  for (const std::vector<Json>& row : table.rows) text += joined(row, ",", cell_text) + "\n";
  return text;
}

}  // namespace pdetrial::results
