#include "results/records/variants.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pdetrial::results {
namespace {

using Members = std::vector<Record*>;

/// Those of `paths` that have more than one value among the records.
Paths differing(const Members& records, const std::set<std::string>& paths) {
  Paths found;
  std::ranges::copy_if(paths, std::back_inserter(found), [&](const std::string& path) {
    const Value first = field(*records[0], path);
    return std::ranges::any_of(records, [&](const Record* record) { return field(*record, path) != first; });
  });
  return found;
}

std::string last_word_of(const std::string& path) { return path.substr(path.rfind('.') + 1); }

std::string described(const Record& record, std::string name, const Paths& paths) {
  for (const std::string& path : paths)
    name += fmt::format(" {}={}", last_word_of(path), to_string(field(record, path)));
  return name;
}

void name_cases(const Members& same_name) {
  std::set<std::string> parameters;
  for (const Record* record : same_name) {
    for (const auto& entry : record->parameters) parameters.insert("parameters." + entry.first);
  }
  const Paths shown = differing(same_name, parameters);
  std::map<std::string, Members> by_title;
  for (Record* record : same_name) by_title[described(*record, record->problem, shown)].push_back(record);
  for (const auto& [title, records] : by_title) {
    const Paths hash = differing(records, {"problem_hash"});
    for (Record* record : records) record->case_name = described(*record, title, hash);
  }
}

void name_variants_of_label(const Members& same_label) {
  std::set<std::string> given{"method", "build.code", "extra"};
  std::set<std::string> swept;
  for (const Record* record : same_label) {
    for (const auto& entry : record->settings) given.insert("options." + entry.first);
    swept.insert(record->swept.begin(), record->swept.end());
  }
  for (const std::string neutral : neutral_options) given.erase("options." + neutral);
  for (const std::string& path : differing(same_label, given)) swept.insert(path);
  if (swept.contains("method")) swept.erase("build.code");
  for (Record* record : same_label) {
    record->swept.assign(swept.begin(), swept.end());
    record->variant = series_of(*record, {});
  }
}

}  // namespace

void name_variants(Records& records) {
  std::map<std::string, Members> by_problem;
  std::map<std::pair<std::string, std::string>, Members> by_label;
  for (Record& record : records) {
    by_problem[record.problem].push_back(&record);
    by_label[{record.problem_hash, record.label}].push_back(&record);
  }
  for (const auto& entry : by_problem) name_cases(entry.second);
  for (const auto& entry : by_label) name_variants_of_label(entry.second);
}

std::string series_of(const Record& record, const Paths& shown) {
  Paths rest;
  std::ranges::copy_if(record.swept, std::back_inserter(rest), [&](const std::string& path) {
    const bool is_shown = std::ranges::count(shown, path) + std::ranges::count(shown, last_word_of(path)) > 0;
    return !is_shown && is_set(field(record, path));
  });
  return described(record, record.label, rest);
}

}  // namespace pdetrial::results
