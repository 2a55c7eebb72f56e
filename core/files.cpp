#include "core/files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/error.hpp"

namespace pdetrial {

namespace fs = std::filesystem;

std::vector<std::string> built_in_names(std::string_view folder) {
  std::vector<std::string> names;
  for (const auto& entry : embedded_files()) {
    const fs::path path = entry.first;
    if (path.parent_path() == folder && path.extension() == ".toml") names.push_back(path.stem());
  }
  return names;
}

std::string flat_name(std::string path) {
  std::ranges::replace(path, '/', '%');
  return path;
}

TextFile TextFile::read(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (fs::is_directory(path)) throw InputError("'{}' is a folder; name a file in it", path.string());
  if (!stream) throw InputError("cannot read the file '{}'", path.string());
  constexpr std::uintmax_t largest = 256'000'000;
  if (fs::is_regular_file(path) && fs::file_size(path) > largest)
    throw InputError("the file '{}' is larger than {} MB", path.string(), largest / 1'000'000);
  std::ostringstream text;
  text << stream.rdbuf();
  return {.path = path, .text = std::move(text).str()};
}

TextFile TextFile::find(std::string_view folder, std::string_view kind, const std::string& name, const fs::path& base) {
  const auto found = embedded_files().find(fmt::format("{}/{}.toml", folder, name));
  if (found != embedded_files().end())
    return {.path = found->first, .text = std::string(found->second), .built_in = true};
  const fs::path path = name;
  if (path.has_extension() || path.has_parent_path() || fs::exists(base / path)) return read(base / path);
  if (fs::exists(base / (name + ".toml")))
    throw InputError("there is no built-in {0} '{1}'; did you mean the file '{1}.toml'?", kind, name);
  throw InputError("{}", unknown_name(kind, name, built_in_names(folder)));
}

TextFile TextFile::neighbour(const std::string& relative) const {
  const fs::path other = path.parent_path() / (copied ? flat_name(relative) : relative);
  if (!built_in) return read(other);
  return {.path = other, .text = std::string(embedded_files().at(other.string())), .built_in = true};
}

}  // namespace pdetrial
