#include "results/disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cctype>
#include <fstream>
#include <random>

#include "problems/error.hpp"
#include "problems/hash.hpp"

namespace pdetrial::results {

void write_file(const fs::path& path, std::string_view content) {
  static const std::string suffix = fmt::format(".{:08x}.part", std::random_device()());
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const fs::path part = path.string() + suffix;
  std::ofstream stream(part, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) {
    const std::error_code cause(errno, std::generic_category());
    std::error_code ignored;
    fs::remove(part, ignored);
    throw std::system_error(cause, "cannot write " + path.string());
  }
  fs::rename(part, path);
}

void write_packed(const fs::path& path, const Json& object) {
  Json sealed = object;
  sealed["checksum"] = problems::hash_of(Json::to_cbor(object));
  std::string bytes;
  Json::to_cbor(sealed, bytes);
  write_file(path, bytes);
}

std::optional<Json> read_packed(const fs::path& path) {
  Json object = Json::from_cbor(std::ifstream(path, std::ios::binary), true, false);
  if (!object.is_object()) return std::nullopt;
  const Json checksum = object.value("checksum", Json());
  object.erase("checksum");
  if (!checksum.is_null() && checksum != problems::hash_of(Json::to_cbor(object))) return std::nullopt;
  return object;
}

std::string file_name_for(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string name;
  for (const unsigned char c : text) {
    if (name.size() >= longest && (c & 0xC0U) != 0x80U) break;
    const bool kept = std::isalnum(c) != 0 || c >= 0x80 || c == '_' || (c == '.' && !name.empty());
    if (kept || (!name.empty() && name.back() != '-')) name += kept ? static_cast<char>(c) : '-';
  }
  return name.empty() ? "unnamed" : name;
}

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
