#pragma once

#include <map>

#include "results/disk.hpp"

namespace pdetrial::results {

/// An output folder. Records are only ever added to it; `study.json` says which of them are current, and under which
/// labels.
class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path record_path(const std::string& id) const { return folder_ / "runs" / (id + ".json"); }
  [[nodiscard]] fs::path solution_path(const std::string& id) const { return folder_ / "solutions" / (id + ".cbor"); }
  [[nodiscard]] fs::path log_path(const std::string& id) const { return folder_ / "logs" / (id + ".log"); }

  void add(const Json& record) const;
  /// Every whole record, by id. A damaged one is named on standard error and, with `set_aside`, moved to damaged/.
  [[nodiscard]] std::map<std::string, Json> read_all(bool set_aside) const;
  /// Moves a record into a subfolder, under a name that is free there.
  void set_aside(const fs::path& file, const std::string& subfolder) const;

  /// {"format", "name", "runs": [{"id", "problem", "label", "swept"}], ...}; null where there is none.
  [[nodiscard]] Json study() const;
  void set_study(const Json& study) const;

 private:
  fs::path folder_;
};

/// Throws InputError where the file is not a whole record.
Json read_record(const fs::path& file);

/// An entry of study.json's `runs`: a run's id and the names that it goes by.
Json listing_of(const Json& record);

/// The records that a study lists, in its order and under its labels. With a null study, all of them.
Records current_records(const Json& study, std::map<std::string, Json> by_id);

/// The current records of several folders. A run that is in more than one, under one label, counts once; a success is
/// kept over a failure.
struct Merged {
  Records records;
  /// The first folder's.
  Json study;
  std::map<std::string, fs::path> folder_of_id;
};
Merged merge(const std::vector<fs::path>& folders);

}  // namespace pdetrial::results
