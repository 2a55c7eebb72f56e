#include "results/store.hpp"

#include <array>

#include "problems/error.hpp"
#include "problems/files.hpp"
#include "problems/parallel.hpp"
#include "results/validation.hpp"

namespace pdetrial::results {
namespace {

constexpr int deepest_nesting = 64;
constexpr std::array listed_fields{"id", "problem", "label", "swept", "classical"};

/// Copying and writing JSON are recursive. The parser's own depth callback takes quadratic time on long lists.
void require_shallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      depth += text[i] == '[' || text[i] == '{' ? 1 : text[i] == ']' || text[i] == '}' ? -1 : 0;
      if (depth > deepest_nesting) throw InputError("it is nested too deeply");
    }
  }
}

Json parse_file(const fs::path& file) {
  const std::string text = problems::TextFile::read(file).text;
  require_shallow(text);
  Json value = Json::parse(text, nullptr, false);
  if (!value.is_object()) throw InputError("it is not whole JSON");
  if (const Json& format = field(value, "format"); format.is_number() && format > format_version)
    throw NewerFormat(file.string(), format);
  return value;
}

}  // namespace

void Store::add(const Json& record) const { write_file(record_path(record.at("id")), dump(record, 1) + "\n"); }

Json read_record(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError("cannot read the record '{}'", file.string());
  try {
    Json record = parse_file(file);
    validate_record(record);
    return record;
  } catch (const InputError& error) {
    throw InputError("the record {} is damaged: {}", file.string(), error.what());
  }
}

std::map<std::string, Json> Store::read_all(bool set_aside) const {
  std::vector<fs::path> files;
  std::error_code no_folder;
  for (const fs::path& file : fs::directory_iterator(folder_ / "runs", no_folder)) {
    if (file.extension() == ".json") files.push_back(file);
  }
  auto read = map_in_parallel(files, read_record);
  std::map<std::string, Json> records;
  for (std::size_t i = 0; i < files.size(); ++i) {
    try {
      Json record = read[i].get();
      const std::string id = record["id"];
      records[id] = std::move(record);
    } catch (const InputError& error) {
      fmt::print(stderr, "{}; it is {}\n", error.what(), set_aside ? "moved to damaged/" : "left out");
      if (set_aside) this->set_aside(files[i], "damaged");
    }
  }
  return records;
}

void Store::set_aside(const fs::path& file, const std::string& subfolder) const {
  fs::create_directories(folder_ / subfolder);
  fs::path target = folder_ / subfolder / file.filename();
  for (int copy = 2; fs::exists(target); ++copy)
    target.replace_filename(fmt::format("{}.{}{}", file.stem().string(), copy, file.extension().string()));
  fs::rename(file, target);
}

Json Store::study() const {
  const fs::path file = folder_ / "study.json";
  if (!fs::exists(file)) return {};
  try {
    Json study = parse_file(file);
    validate_study(study);
    return study;
  } catch (const InputError& error) {
    fmt::print(stderr, "{} is damaged: {}; every record is taken as current\n", file.string(), error.what());
    return {};
  }
}

void Store::set_study(const Json& study) const { write_file(folder_ / "study.json", dump(study) + "\n"); }

Json listing_of(const Json& record) {
  Json listing;
  for (const char* name : listed_fields) listing[name] = record.at(name);
  return listing;
}

Records current_records(const Json& study, std::map<std::string, Json> by_id) {
  Records records;
  if (study.is_null()) {
    for (auto& entry : by_id) records.push_back(std::move(entry.second));
  }
  std::map<std::string, int> uses;
  for (const Json& run : field(study, "runs")) ++uses[run.at("id")];
  for (const Json& run : field(study, "runs")) {
    const auto found = by_id.find(run.at("id"));
    if (found == by_id.end()) continue;
    Json& record = records.emplace_back(--uses[found->first] == 0 ? std::move(found->second) : found->second);
    for (const char* name : listed_fields) {
      if (run.contains(name)) record[name] = run[name];
    }
  }
  name_variants(records);
  return records;
}

Merged merge(const std::vector<fs::path>& folders) {
  Merged merged;
  std::map<std::pair<std::string, std::string>, std::size_t> place_of_run;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder / "runs"))
      throw InputError("'{}' is not an output folder: it has no runs/", folder.string());
    const Store store(folder);
    Json study = store.study();
    Records records = current_records(study, store.read_all(false));
    if (const std::size_t listed = field(study, "runs").size(); records.size() < listed) {
      fmt::print(stderr, "{} is unfinished: {} of its {} runs have a record\n", folder.string(), records.size(),
                 listed);
    }
    for (Json& record : records) {
      const auto [entry, is_new] =
          place_of_run.try_emplace({record.at("id"), record.at("label")}, merged.records.size());
      if (!is_new && (is_ok(merged.records[entry->second]) || !is_ok(record))) continue;
      merged.folder_of_id[record.at("id")] = folder;
      (is_new ? merged.records.emplace_back() : merged.records[entry->second]) = std::move(record);
    }
    if (merged.study.is_null()) merged.study = std::move(study);
  }
  if (merged.records.empty()) throw InputError("there is no finished run in '{}'", folders.front().string());
  if (folders.size() > 1) name_variants(merged.records);
  return merged;
}

}  // namespace pdetrial::results
