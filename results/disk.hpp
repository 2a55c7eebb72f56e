#pragma once

#include <filesystem>

#include "results/record.hpp"

/// Writing files so that nothing is lost or half written.
namespace pdetrial::results {

namespace fs = std::filesystem;

/// Replaces a file in one step, so that it is whole or as it was, after a kill or on a full disk.
void write_file(const fs::path& path, std::string_view content);

/// An object as CBOR, with a checksum among its entries: damage to binary numbers shows in no other way.
void write_packed(const fs::path& path, const Json& object);
/// Nothing where the file is missing or damaged. The format does not require the checksum.
std::optional<Json> read_packed(const fs::path& path);

/// Text as a part of a file name: letters and digits of any script are kept.
std::string file_name_for(std::string_view text);

/// Holds an output folder for one command. The hold ends with the process, however that ends.
class FolderLock {
 public:
  /// Creates the folder. Throws InputError if another command holds it or, unless `force`, if it has other things in
  /// it.
  FolderLock(const fs::path& folder, bool force);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

}  // namespace pdetrial::results
