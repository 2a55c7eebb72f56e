#pragma once

#include "core/disk.hpp"

namespace pdetrial::results {

/// Holds an output folder for one command. The hold ends with this object or with the process, however that ends.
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
