#pragma once

#include <map>
#include <set>
#include <string>

#include "core/disk.hpp"

namespace pdetrial::harness {

/// Writes files into a folder and keeps a list of them there. Files of an earlier list that these records no longer
/// give are removed, so that no stale table is left; no other file is.
class OutputFiles {
 public:
  struct List {
    /// Tells which records the files were made from.
    std::string stamp{};
    std::set<std::string> files{};
  };

  OutputFiles(fs::path folder, std::string stamp);

  /// Whether the folder has this file, and all its fellows, from the same records.
  [[nodiscard]] bool has_current(const std::string& file) const;

  /// A path in a subfolder that no other name of this report has.
  std::string stem_for(const std::string& subfolder, const std::string& name);

  /// For a file that another program writes.
  void note(const std::string& file) { now_.files.insert(file); }
  void write(const std::string& file, std::string_view content);
  void finish();

 private:
  [[nodiscard]] fs::path list_file() const { return folder_ / ".outputs.json"; }

  fs::path folder_;
  List before_;
  List now_;
  std::map<std::string, int> stems_;
};

}  // namespace pdetrial::harness
