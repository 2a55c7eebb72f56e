#include "results/records/mapping.hpp"
#include "results/tables/formats.hpp"

namespace pdetrial {

template <>
struct Mapping<results::Column> {
  static void fields(auto& column, auto&& field) {
    field("group", column.group);
    field("title", column.title);
    field("field", column.field);
  }
};

template <>
struct Mapping<results::Cell> {
  static Json write(const results::Cell& cell) {
    Json object{{"text", cell.text}, {"value", json_of(cell.value)}};
    if (cell.runs > 0) object.update({{"runs", cell.runs}, {"failed", cell.failed}, {"best", cell.best}});
    if (cell.spread) object["range"] = {cell.spread->low, cell.spread->high};
    if (!cell.caveats.empty()) object["caveats"] = json_of(cell.caveats);
    return object;
  }
};

template <>
struct Mapping<results::Table> {
  static void fields(auto& table, auto&& field) {
    field("format", results::format_version);
    field("name", table.name);
    field("title", table.title);
    field("notes", table.notes);
    field("columns", table.columns);
    field("rows", table.rows);
  }
};

Json results::to_json(const Table& table) { return json_of(table); }

}  // namespace pdetrial
