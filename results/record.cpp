#include "results/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace pdetrial::results {
namespace {

const Json& child(const Json& parent, std::string_view key) {
  static const Json null;
  const auto found = parent.find(key);
  return found == parent.end() ? null : *found;
}

/// Those of `names` that have more than one value among the records.
std::vector<std::string> differing(const std::vector<Json*>& records, const std::set<std::string>& names) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    if (std::ranges::any_of(records,
                            [&](const Json* record) { return field(*record, name) != field(*records[0], name); }))
      found.push_back(name);
  }
  return found;
}

std::string described(const Json& record, std::string name, const std::vector<std::string>& fields) {
  for (const std::string& path : fields)
    name += fmt::format(" {}={}", path.substr(path.rfind('.') + 1), text_of(field(record, path)));
  return name;
}

void name_cases(const std::vector<Json*>& same_name) {
  std::set<std::string> parameters;
  for (const Json* record : same_name) {
    for (const auto& entry : child(*record, "parameters").items()) parameters.insert("parameters." + entry.key());
  }
  const std::vector<std::string> shown = differing(same_name, parameters);
  std::map<std::string, std::vector<Json*>> by_title;
  for (Json* record : same_name) by_title[described(*record, record->at("problem"), shown)].push_back(record);
  for (const auto& [title, records] : by_title) {
    const std::vector<std::string> hash = differing(records, {"problem_hash"});
    for (Json* record : records) (*record)["case"] = described(*record, title, hash);
  }
}

}  // namespace

const Json& field(const Json& record, std::string_view path) {
  if (const std::size_t dot = path.find('.'); dot != std::string_view::npos)
    return field(child(record, path.substr(0, dot)), path.substr(dot + 1));
  // `steps` and `points` are both options and results; as names of what was swept they are reached as `options.steps`.
  if (const auto found = record.find(path); found != record.end()) return *found;
  const Json& option = child(child(record, "options"), path);
  return option.is_null() ? child(child(record, "parameters"), path) : option;
}

std::optional<double> number(const Json& record, std::string_view path) {
  const Json& value = field(record, path);
  return value.is_number() && !std::isnan(value.get<double>()) ? std::optional(value.get<double>()) : std::nullopt;
}

std::string text_of(const Json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : dump(value);
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

bool is_ok(const Json& record) { return record.at("status").get_ref<const std::string&>() == "ok"; }
bool counts(const Json& record) { return record.at("status").get_ref<const std::string&>() != "unsupported"; }

const std::vector<Caveat>& all_caveats() {
  static const std::vector<Caveat> caveats{
      {"lift", "†", "the lift alone solves the problem, so the network had nothing to learn", true},
      {"constant", "‡", "a constant network solves the problem", true},
      {"unresolved", "?", "unresolved: the error is not known to within a tenth; see error.uncertainty", true},
      {"rounding", "~", "rounding dominates the error", false},
      {"unconverged", "!", "training did not converge; the record's message says how", false},
      {"trivial", "°", "it found the trivial solution, which is unstable; a guess leads to another", false},
      {"unbounded", "^", "an unknown has no finite L2 norm, and is left out of the error", false}};
  return caveats;
}

std::vector<Caveat> caveats_of(const Json& record) {
  const Json& names = child(record, "caveats");
  std::vector<Caveat> found;
  std::ranges::copy_if(all_caveats(), std::back_inserter(found), [&](const Caveat& caveat) {
    return std::find(names.begin(), names.end(), caveat.name) != names.end();
  });
  return found;
}

bool can_be_ranked(const Json& record) { return std::ranges::none_of(caveats_of(record), &Caveat::voids_ranking); }

void name_variants(Records& records) {
  std::map<std::string, std::vector<Json*>> by_problem;
  std::map<std::pair<std::string, std::string>, std::vector<Json*>> by_label;
  for (Json& record : records) {
    by_problem[record.at("problem")].push_back(&record);
    by_label[{record.at("problem_hash"), record.at("label")}].push_back(&record);
  }
  for (const auto& entry : by_problem) name_cases(entry.second);
  for (const auto& [key, group] : by_label) {
    std::set<std::string> given{"method", "build.code", "extra"};
    std::set<std::string> swept;
    for (const Json* record : group) {
      for (const auto& entry : child(*record, "settings").items()) given.insert("options." + entry.key());
      for (const Json& name : child(*record, "swept")) swept.insert(name.get<std::string>());
    }
    for (const std::string neutral : neutral_options) given.erase("options." + neutral);
    for (const std::string& name : differing(group, given)) swept.insert(name);
    if (swept.contains("method")) swept.erase("build.code");
    for (Json* record : group) {
      (*record)["swept"] = swept;
      (*record)["variant"] = series_of(*record, {});
    }
  }
}

std::string series_of(const Json& record, const std::vector<std::string>& shown) {
  std::vector<std::string> rest;
  for (const Json& entry : child(record, "swept")) {
    const std::string path = entry;
    if (std::ranges::count(shown, path) + std::ranges::count(shown, path.substr(path.rfind('.') + 1)) == 0 &&
        !field(record, path).is_null())
      rest.push_back(path);
  }
  return described(record, record.at("label"), rest);
}

}  // namespace pdetrial::results
