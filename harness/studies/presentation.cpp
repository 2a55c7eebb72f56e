#include "harness/studies/presentation.hpp"

#include <set>

#include "core/mapping.hpp"
#include "harness/methods/toml_values.hpp"
#include "results/tables/table.hpp"

namespace pdetrial::harness {
namespace {

using problems::as_table;
using problems::as_text;
using problems::items_of;
using problems::required;
using results::Filter;
using results::Paths;

std::optional<std::string> text_at(const toml::table& table, const char* key) {
  return table.contains(key) ? std::optional(as_text(*table.get(key))) : std::nullopt;
}

Paths paths_in(const toml::node* node) {
  Paths paths;
  for (const toml::node* item : items_of(node)) paths.push_back(as_text(*item));
  return paths;
}

/// TOML makes nested tables of a path that is written without quotes.
Filter read_filter(const toml::table& table, const std::string& prefix = {}) {
  Filter filter;
  for (const auto& [key, node] : table) {
    const std::string path = prefix + std::string(key.str());
    if (node.is_table()) {
      filter.merge(read_filter(as_table(node), path + "."));
      continue;
    }
    std::vector<Value>& values = filter[path];
    for (const toml::node* item : items_of(&node)) values.push_back(value_of_json(json_of_toml(*item)));
  }
  return filter;
}

results::PrintedValues read_printed(const toml::table& table) {
  results::PrintedValues printed{.where = read_filter(as_table(required(table, "where")))};
  for (const auto& [key, value] : table) {
    if (key == "where") continue;
    if (!value.is_number() || !std::isfinite(value.value_or(0.0)))
      problems::fail_at(value,
                        R"(a printed value is a number under its metric's name in quotes, as in "error.mse" = 1e-4)");
    printed.values[std::string(key.str())] = value.value_or(0.0);
  }
  return printed;
}

results::TableSpec read_table(const toml::table& table) {
  problems::allow_keys(table, {"name", "title", "note", "where", "rows", "columns", "metrics", "printed"});
  results::TableSpec spec{.name = as_text(required(table, "name")),
                          .title = text_at(table, "title"),
                          .note = text_at(table, "note").value_or(""),
                          .where = read_filter(problems::table_at(table, "where")),
                          .rows = paths_in(&required(table, "rows")),
                          .columns = paths_in(table.get("columns")),
                          .metrics = paths_in(&required(table, "metrics"))};
  for (const toml::node* node : items_of(table.get("printed"))) spec.printed.push_back(read_printed(as_table(*node)));
  return spec;
}

results::Claim read_claim(const toml::table& table) {
  problems::allow_keys(table, {"text", "undecidable", "metric", "where", "lower", "than", "across", "factor"});
  const std::string text = as_text(required(table, "text"));
  if (const auto reason = text_at(table, "undecidable")) return {.text = text, .undecidable = reason};
  return {.text = text,
          .metric = as_text(required(table, "metric")),
          .where = read_filter(problems::table_at(table, "where")),
          .lower = read_filter(as_table(required(table, "lower"))),
          .than = read_filter(as_table(required(table, "than"))),
          .across = paths_in(table.get("across")),
          .factor = table["factor"].value_or(1.0)};
}

results::Picture read_picture(const toml::table& table) {
  problems::allow_keys(table, {"title", "parts"});
  results::Picture picture{.title = as_text(required(table, "title"))};
  for (const toml::node* part : items_of(&required(table, "parts")))
    picture.parts.push_back(read_filter(as_table(*part)));
  return picture;
}

Paths paths_of(const Filter& filter) {
  Paths paths;
  for (const auto& entry : filter) paths.push_back(entry.first);
  return paths;
}

/// The paths that a study's records will have.
class KnownPaths {
 public:
  explicit KnownPaths(const std::vector<Request>& requests) : fields_(results::field_paths()) {
    fields_.insert(results::observed_order_path);
    for (const Request& request : requests) {
      for (const auto& entry : request.plan.options) options_.insert(entry.first);
      for (const auto& entry : request.plan.settings) settings_.insert(entry.first);
      for (const auto& entry : request.plan.parameters) parameters_.insert(entry.first);
    }
    options_.insert("threads");
    all_ = fields_;
    for (const std::string& name : options_) all_.insert({name, "options." + name});
    for (const std::string& name : settings_) all_.insert("settings." + name);
    for (const std::string& name : parameters_) all_.insert({name, "parameters." + name});
  }

  void require(std::string_view place, const Paths& paths) const {
    for (const std::string& path : paths) {
      if (parameters_.contains(path) && options_.contains(path))
        throw InputError(R"({0}: '{1}' is both a parameter and an option; write "parameters.{1}" or "options.{1}")",
                         place, path);
      if (parameters_.contains(path) && fields_.contains(path)) {
        throw InputError(
            R"({0}: '{1}' is both a parameter and a field of the records; write "parameters.{1}", or rename the parameter)",
            place, path);
      }
      // The names below these are the user's own.
      const bool is_open = path.starts_with("errors.") || path.starts_with("extra.") || path.starts_with("source.");
      if (!is_open && !all_.contains(path))
        throw InputError("{}: {}", place, unknown_name("field", path, {all_.begin(), all_.end()}));
    }
  }

 private:
  std::set<std::string> fields_;
  std::set<std::string> options_;
  std::set<std::string> settings_;
  std::set<std::string> parameters_;
  std::set<std::string> all_;
};

}  // namespace

results::Presentation read_presentation(const toml::table& study) {
  results::Presentation presentation{.description = text_at(study, "description").value_or(""),
                                     .protocol = text_at(study, "protocol").value_or("")};
  for (const toml::node* node : items_of(study.get("tables")))
    presentation.tables.push_back(read_table(as_table(*node)));
  for (const toml::node* node : items_of(study.get("claims")))
    presentation.claims.push_back(read_claim(as_table(*node)));
  for (const toml::node* node : items_of(study.get("pictures")))
    presentation.pictures.push_back(read_picture(as_table(*node)));
  return presentation;
}

void check_names(const results::Presentation& presentation, const std::vector<Request>& requests) {
  if (presentation.tables.empty() && presentation.claims.empty()) return;
  const KnownPaths known(requests);
  for (const results::TableSpec& table : presentation.tables) {
    known.require("'where' in [[tables]]", paths_of(table.where));
    known.require("'rows' in [[tables]]", table.rows);
    known.require("'columns' in [[tables]]", table.columns);
    known.require("'metrics' in [[tables]]", table.metrics);
  }
  for (const results::Claim& claim : presentation.claims) {
    if (claim.undecidable) continue;
    known.require("'where' in [[claims]]", paths_of(claim.where));
    known.require("'metric' in [[claims]]", {claim.metric});
    known.require("'lower' in [[claims]]", paths_of(claim.lower));
    known.require("'than' in [[claims]]", paths_of(claim.than));
    known.require("'across' in [[claims]]", claim.across);
  }
}

}  // namespace pdetrial::harness
