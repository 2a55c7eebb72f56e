#include "core/disk.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>

namespace pdetrial {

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

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "pdetrial-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace pdetrial
