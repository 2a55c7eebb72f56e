#pragma once

#include "core/mapping.hpp"
#include "results/records/listing.hpp"

/// The one mapping of study.json.
namespace pdetrial {

/// Each field has one value, or a list of them.
template <>
struct Mapping<results::Filter> {
  static Json write(const results::Filter& filter) {
    Json object = Json::object();
    for (const auto& [path, values] : filter) object[path] = values.size() == 1 ? json_of(values[0]) : json_of(values);
    return object;
  }

  static void read(const Json& json, results::Filter& filter) {
    mapping::require(json.is_object());
    for (const auto& [path, values] : json.items())
      read_json(values.is_array() ? values : Json::array({values}), filter[path]);
  }
};

/// The values stand beside `where`.
template <>
struct Mapping<results::PrintedValues> {
  static Json write(const results::PrintedValues& printed) {
    Json object = json_of(printed.values);
    object["where"] = json_of(printed.where);
    return object;
  }

  static void read(Json json, results::PrintedValues& printed) {
    mapping::require(json.contains("where"));
    read_json(json["where"], printed.where);
    json.erase("where");
    read_json(json, printed.values);
  }
};

template <>
struct Mapping<results::TableSpec> {
  static void fields(auto& table, auto&& field) {
    field("name", table.name);
    field("title", table.title, Presence::unless_empty);
    field("note", table.note, Presence::unless_empty);
    field("where", table.where);
    field("rows", table.rows);
    field("columns", table.columns);
    field("metrics", table.metrics);
    field("printed", table.printed, Presence::unless_empty);
    field("wanted", table.wanted, Presence::defaulted);
  }
};

template <>
struct Mapping<results::Claim> {
  static void fields(auto& claim, auto&& field) {
    field("text", claim.text);
    field("undecidable", claim.undecidable, Presence::unless_empty);
    field("metric", claim.metric, Presence::unless_empty);
    field("where", claim.where, Presence::defaulted);
    field("lower", claim.lower, Presence::defaulted);
    field("than", claim.than, Presence::defaulted);
    field("across", claim.across, Presence::defaulted);
    field("factor", claim.factor, Presence::defaulted);
  }
};

template <>
struct Mapping<results::Picture> {
  static void fields(auto& picture, auto&& field) {
    field("title", picture.title);
    field("parts", picture.parts);
  }
};

template <>
struct Mapping<results::Presentation> {
  static void fields(auto& study, auto&& field) {
    field("name", study.name, Presence::defaulted);
    field("description", study.description, Presence::unless_empty);
    field("protocol", study.protocol, Presence::unless_empty);
    field("tables", study.tables, Presence::defaulted);
    field("claims", study.claims, Presence::defaulted);
    field("pictures", study.pictures, Presence::unless_empty);
  }
};

template <>
struct Mapping<results::ListedRun> {
  static void fields(auto& run, auto&& field) {
    field("id", run.id);
    field("problem", run.problem);
    field("label", run.label);
    field("swept", run.swept);
    field("classical", run.classical);
  }
};

template <>
struct Mapping<results::Listing> {
  static void fields(auto& study, auto&& field) {
    Mapping<results::Presentation>::fields(study, field);
    field("format", study.format, Presence::defaulted);
    field("text", study.text, Presence::unless_empty);
    field("command", study.command, Presence::unless_empty);
    field("runs", study.runs);
  }
};

}  // namespace pdetrial
