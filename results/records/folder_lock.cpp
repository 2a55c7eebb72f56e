#include "results/records/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"

namespace pdetrial::results {

FolderLock::FolderLock(const fs::path& folder, bool force) {
  const fs::path marker = folder / ".pdetrial";
  if (fs::exists(folder) && !fs::is_directory(folder))
    throw InputError("'{}' is a file, not a folder", folder.string());
  fs::create_directories(folder);
  if (!force && !fs::is_empty(folder) && !fs::exists(marker) &&
      !(fs::exists(folder / "study.json") && fs::exists(folder / "runs"))) {
    throw InputError("the folder '{}' holds other things; choose another with --out, or add --force to write there",
                     folder.string());
  }
  descriptor_ = open(marker.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot write in " + folder.string());
  // A file system without locks is let through: every write is atomic anyway.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError("another pdetrial command is writing to '{}'; wait for it, or use another --out", folder.string());
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace pdetrial::results
