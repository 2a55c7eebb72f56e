#pragma once

#include "core/disk.hpp"
#include "core/observer.hpp"
#include "results/records/listing.hpp"

namespace pdetrial::results {

/// A stored file that only a later pdetrial can read. It is not damaged, so it is never set aside.
class NewerFormat : public std::runtime_error {
 public:
  NewerFormat(const fs::path& file, double format);
};

using RecordsById = std::map<std::string, Record>;

/// An output folder. Records are only ever added to it; its `Listing` says which of them are current.
class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path record_path(const std::string& id) const { return folder_ / "runs" / (id + ".json"); }
  [[nodiscard]] fs::path solution_path(const std::string& id) const { return folder_ / "solutions" / (id + ".cbor"); }
  [[nodiscard]] fs::path log_path(const std::string& id) const { return folder_ / "logs" / (id + ".log"); }

  void add(const Record& record) const;

  /// What becomes of a damaged record, once the observer has been told of it.
  enum class Damaged : std::uint8_t { leave_out, set_aside };
  [[nodiscard]] RecordsById read_all(Damaged damaged, const Observer& observer) const;

  /// Moves a file into a subfolder, under a name that is free there.
  void set_aside(const fs::path& file, const std::string& subfolder) const;

  /// `saved` is what `Solution::save` gave.
  void add_solution(const std::string& id, Json saved) const;
  /// Throws InputError where it is missing or damaged.
  [[nodiscard]] Json solution(const std::string& id) const;

  /// Nothing where there is none, or it is damaged.
  [[nodiscard]] std::optional<Listing> listing(const Observer& observer) const;
  void set_listing(const Listing& listing) const;

 private:
  fs::path folder_;
};

/// Throws InputError where the file is not a whole record.
Record read_record(const fs::path& file);

/// The records that a listing has, in its order and under its names.
Records listed_records(const Listing& listing, RecordsById by_id);

/// The current records of some output folders.
struct Results {
  Records records;
  /// That of the first folder that has one.
  Listing listing;
  std::map<std::string, fs::path> folder_of_id;
};

/// A run that is in more than one folder, under one label, counts once; a success is kept over a failure.
Results load_results(const std::vector<fs::path>& folders, const Observer& observer = {});

}  // namespace pdetrial::results
