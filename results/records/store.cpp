#include "results/records/store.hpp"

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "results/records/listing_mapping.hpp"
#include "results/records/mapping.hpp"
#include "results/records/variants.hpp"

namespace pdetrial {
namespace {

/// What every stored file starts from. It is read first, since a later format may differ in all else.
struct Versioned {
  std::optional<double> format;
};

struct StoredSolution {
  int format = results::format_version;
  Json solution{};
};

}  // namespace

template <>
struct Mapping<Versioned> {
  static void fields(auto& file, auto&& field) { field("format", file.format); }
};

template <>
struct Mapping<StoredSolution> {
  static void fields(auto& file, auto&& field) {
    field("format", file.format);
    field("solution", file.solution);
  }
};

namespace results {
namespace {

template <class Stored>
Stored read_stored(const Json& json, const fs::path& file) {
  if (const auto format = from_json<Versioned>(json).format; format > format_version) throw NewerFormat(file, *format);
  return from_json<Stored>(json);
}

template <class Stored>
Stored read_stored(const fs::path& file) {
  return read_stored<Stored>(parse_object(TextFile::read(file).text), file);
}

/// All of them, where the folder has no listing.
Records current_records(const Store& store, const std::optional<Listing>& listing, const Observer& observer) {
  RecordsById by_id = store.read_all(Store::Damaged::leave_out, observer);
  if (listing) return listed_records(*listing, std::move(by_id));
  Records records;
  for (auto& entry : by_id) records.push_back(std::move(entry.second));
  name_variants(records);
  return records;
}

}  // namespace

NewerFormat::NewerFormat(const fs::path& file, double format)
    : std::runtime_error(fmt::format("{} has format {}, and this pdetrial reads up to format {}; use a newer one",
                                     file.string(), format, format_version)) {}

Json to_json(const Presentation& presentation) { return json_of(presentation); }

void Store::add(const Record& record) const { write_file(record_path(record.id), dump(to_json(record), 1) + "\n"); }

Record read_record(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError("cannot read the record '{}'", file.string());
  try {
    return read_stored<Record>(file);
  } catch (const InputError& error) {
    throw InputError("the record {} is damaged: {}", file.string(), error.what());
  }
}

RecordsById Store::read_all(Damaged damaged, const Observer& observer) const {
  std::vector<fs::path> files;
  std::error_code no_folder;
  for (const fs::path& file : fs::directory_iterator(folder_ / "runs", no_folder)) {
    if (file.extension() == ".json") files.push_back(file);
  }
  auto read = map_in_parallel(files, read_record);
  RecordsById records;
  for (std::size_t i = 0; i < files.size(); ++i) {
    try {
      Record record = read[i].get();
      records.insert_or_assign(std::string(record.id), std::move(record));
    } catch (const InputError& error) {
      observer.say("{}; it is {}", error.what(), damaged == Damaged::set_aside ? "moved to damaged/" : "left out");
      if (damaged == Damaged::set_aside) set_aside(files[i], "damaged");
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

void Store::add_solution(const std::string& id, Json saved) const {
  write_packed(solution_path(id), json_of(StoredSolution{.solution = std::move(saved)}));
}

Json Store::solution(const std::string& id) const {
  const fs::path file = solution_path(id);
  if (!fs::exists(file))
    throw InputError("there is no stored solution at {}; an outside method stores one only if it saves its state",
                     file.string());
  try {
    return read_stored<StoredSolution>(read_packed(file).value_or(Json()), file).solution;
  } catch (const Misfit&) {
    throw InputError("the stored solution {} is damaged", file.string());
  }
}

std::optional<Listing> Store::listing(const Observer& observer) const {
  const fs::path file = folder_ / "study.json";
  if (!fs::exists(file)) return std::nullopt;
  try {
    return read_stored<Listing>(file);
  } catch (const InputError& error) {
    observer.say("{} is damaged: {}; every record is taken as current", file.string(), error.what());
    return std::nullopt;
  }
}

void Store::set_listing(const Listing& listing) const {
  write_file(folder_ / "study.json", dump(json_of(listing)) + "\n");
}

Records listed_records(const Listing& listing, RecordsById by_id) {
  // One run may be listed under several labels. Its last use takes the record, and the others copy it.
  std::map<std::string_view, int> uses_left;
  for (const ListedRun& run : listing.runs) ++uses_left[run.id];
  Records records;
  records.reserve(listing.runs.size());
  for (const ListedRun& run : listing.runs) {
    const auto found = by_id.find(run.id);
    if (found == by_id.end()) continue;
    Record& record =
        --uses_left[run.id] == 0 ? records.emplace_back(std::move(found->second)) : records.emplace_back(found->second);
    record.problem = run.problem.value_or(record.problem);
    record.label = run.label.value_or(record.label);
    record.swept = run.swept.value_or(record.swept);
    record.classical = run.classical.value_or(record.classical);
  }
  name_variants(records);
  return records;
}

Results load_results(const std::vector<fs::path>& folders, const Observer& observer) {
  if (folders.empty()) throw InputError("name an output folder");
  Results results;
  std::optional<Listing> first_listing;
  std::map<std::pair<std::string, std::string>, std::size_t> place_of_run;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder / "runs"))
      throw InputError("'{}' is not an output folder: it has no runs/", folder.string());
    const Store store(folder);
    std::optional<Listing> listing = store.listing(observer);
    Records records = current_records(store, listing, observer);
    if (listing && records.size() < listing->runs.size())
      observer.say("{} is unfinished: {} of its {} runs have a record", folder.string(), records.size(),
                   listing->runs.size());
    results.records.reserve(results.records.size() + records.size());
    for (Record& record : records) {
      const auto [place, is_new] = place_of_run.try_emplace({record.id, record.label}, results.records.size());
      if (is_new) results.records.emplace_back();
      Record& kept = results.records[place->second];
      if (!is_new && (kept.is_ok() || !record.is_ok())) continue;
      results.folder_of_id[record.id] = folder;
      kept = std::move(record);
    }
    if (!first_listing) first_listing = std::move(listing);
  }
  if (results.records.empty()) throw InputError("there is no finished run in '{}'", folders.front().string());
  if (folders.size() > 1) name_variants(results.records);
  if (first_listing) results.listing = std::move(*first_listing);
  return results;
}

}  // namespace results
}  // namespace pdetrial
