#include "harness/presentation.hpp"

#include <set>

#include "harness/execute.hpp"
#include "harness/toml_json.hpp"

namespace pdetrial::harness {
namespace {

using problems::as_table;
using problems::as_text;
using problems::items_of;
using problems::required;
using results::Json;

void copy_texts(const toml::table& from, std::initializer_list<const char*> keys, Json& to) {
  for (const char* key : keys) {
    if (from.contains(key)) to[key] = as_text(*from.get(key));
  }
}

Json names_in(const toml::node* node) {
  Json names = Json::array();
  for (const toml::node* item : items_of(node)) names.push_back(as_text(*item));
  return names;
}

Json read_table(const toml::table& table) {
  problems::allow_keys(table, {"name", "title", "note", "where", "rows", "columns", "metrics", "printed"});
  Json spec{{"name", as_text(required(table, "name"))},         {"where", json_of(problems::table_at(table, "where"))},
            {"rows", names_in(&required(table, "rows"))},       {"columns", names_in(table.get("columns"))},
            {"metrics", names_in(&required(table, "metrics"))}, {"printed", Json::array()}};
  copy_texts(table, {"title", "note"}, spec);
  for (const toml::node* node : items_of(table.get("printed"))) {
    Json& entry = spec["printed"].emplace_back(Json{{"where", json_of(as_table(required(as_table(*node), "where")))}});
    for (const auto& [key, value] : as_table(*node)) {
      if (key == "where") continue;
      if (!value.is_number())
        problems::fail_at(value,
                          R"(a printed value is a number under its metric's name in quotes, as in "error.mse" = 1e-4)");
      entry[std::string(key.str())] = value.value_or(0.0);
    }
  }
  return spec;
}

Json read_claim(const toml::table& table) {
  problems::allow_keys(table, {"text", "undecidable", "metric", "where", "lower", "than", "across", "factor"});
  Json claim{{"text", as_text(required(table, "text"))}};
  copy_texts(table, {"undecidable"}, claim);
  if (claim.contains("undecidable")) return claim;
  claim.update({{"metric", as_text(required(table, "metric"))},
                {"where", json_of(problems::table_at(table, "where"))},
                {"lower", json_of(as_table(required(table, "lower")))},
                {"than", json_of(as_table(required(table, "than")))},
                {"across", names_in(table.get("across"))},
                {"factor", table["factor"].value_or(1.0)}});
  return claim;
}

}  // namespace

Json read_presentation(const toml::table& study) {
  Json presentation{{"tables", Json::array()}, {"claims", Json::array()}};
  copy_texts(study, {"description", "protocol"}, presentation);
  for (const toml::node* node : items_of(study.get("tables")))
    presentation["tables"].push_back(read_table(as_table(*node)));
  for (const toml::node* node : items_of(study.get("claims")))
    presentation["claims"].push_back(read_claim(as_table(*node)));
  for (const toml::node* node : items_of(study.get("pictures"))) {
    const toml::table& picture = as_table(*node);
    problems::allow_keys(picture, {"title", "parts"});
    Json& entry = presentation["pictures"].emplace_back(Json{{"title", as_text(required(picture, "title"))}});
    for (const toml::node* part : items_of(&required(picture, "parts")))
      entry["parts"].push_back(json_of(as_table(*part)));
  }
  return presentation;
}

void check_names(const Json& presentation, const std::vector<Request>& requests) {
  if (presentation.at("tables").empty() && presentation.at("claims").empty()) return;
  std::set<std::string> known{
      "case", "observed_order", "reference.error", "points.interior", "points.boundary", "points.initial"};
  const Json blank = unsuccessful(requests.front(), solvers::Status::failed, "");
  for (const auto& [name, value] : blank.items()) {
    known.insert(name);
    for (const auto& inner : value.items()) {
      if (value.is_object()) known.insert(name + "." + inner.key());
    }
  }
  const std::set<std::string> fields = known;
  for (const Request& request : requests) {
    for (const std::string group : {"options", "parameters"}) {
      for (const auto& entry : request.record.at(group).items()) known.insert({entry.key(), group + "." + entry.key()});
    }
  }
  for (const char* list : {"tables", "claims"}) {
    for (const Json& entry : presentation.at(list)) {
      for (const char* key : {"where", "rows", "columns", "metrics", "metric", "lower", "than", "across"}) {
        const Json& names = results::field(entry, key);
        for (const auto& item : names.items()) {
          const std::string name = names.is_object() ? item.key() : results::text_of(item.value());
          if (known.contains("parameters." + name) && (known.contains("options." + name) || fields.contains(name))) {
            const bool is_option = known.contains("options." + name);
            throw InputError("'{0}' in [[{1}]]: '{2}' is both a parameter and {3}; write \"parameters.{2}\"{4}", key,
                             list, name, is_option ? "an option" : "a field of the records",
                             is_option ? " or \"options." + name + "\"" : ", or rename the parameter");
          }
          if (known.contains(name) || name.starts_with("errors.")) continue;
          throw InputError("'{}' in [[{}]]: {}", key, list, unknown_name("field", name, {known.begin(), known.end()}));
        }
      }
    }
  }
}

}  // namespace pdetrial::harness
