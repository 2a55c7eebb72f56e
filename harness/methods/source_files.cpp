#include "harness/methods/source_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "harness/host/installation.hpp"

namespace pdetrial::harness {
namespace {

bool is_beside_the_method(const fs::path& path) {
  const std::string name = path.filename();
  if (name.starts_with('.') || name.ends_with('~') || name == "__pycache__" || name == "out" ||
      path.extension() == ".md" || path.extension() == ".log")
    return true;
  if (path.extension() == ".toml") return TextFile::read(path).text.find("[[methods]]") != std::string::npos;
  return std::ranges::any_of(std::array{".pdetrial", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"},
                             [&](const char* sign) { return fs::is_directory(path) && fs::exists(path / sign); });
}

std::string hash_of_file(const fs::path& file) {
  std::uint64_t hash = 0;
  std::string chunk(1U << 16U, '\0');
  for (std::ifstream stream(file, std::ios::binary); stream;) {
    stream.read(chunk.data(), std::ssize(chunk));
    hash = hash_of(std::string_view(chunk).substr(0, stream.gcount()), hash);
  }
  return fmt::format("{:016x}", hash);
}

fs::path home_of(const results::MethodSource& source) {
  return source.folder.empty() ? fs::path(source.library).parent_path() : fs::path(source.folder);
}

}  // namespace

void add_tree(const fs::path& path, Files& files) {
  if (fs::is_regular_file(path)) files.insert(path);
  if (!fs::is_directory(path)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!is_beside_the_method(entry) && !(entry.is_symlink() && entry.is_directory())) add_tree(entry, files);
  }
}

void add_with_imports(const fs::path& script, Files& files) {
  if (!fs::is_regular_file(script) || !files.insert(script).second || !script.has_extension()) return;
  const std::string text = TextFile::read(script).text;
  for (const fs::path& other : fs::directory_iterator(script.parent_path())) {
    if (text.find(other.stem().string()) == std::string::npos) continue;
    if (fs::is_directory(other) && fs::exists(other / "__init__.py")) {
      add_tree(other, files);
    } else if (other.extension() == script.extension()) {
      add_with_imports(other, files);
    }
  }
}

void fingerprint_files(const Files& files, results::MethodSource& source) {
  for (const fs::path& file : files) source.files[file.lexically_relative(home_of(source))] = hash_of_file(file);
  source.code = digest(source.code + dump(source.files));
}

std::optional<fs::path> changed_file(const results::MethodSource& source) {
  for (const auto& [name, hash] : source.files) {
    fs::path file = home_of(source) / name;
    if (!fs::exists(file) || hash != hash_of_file(file)) return file;
  }
  return std::nullopt;
}

}  // namespace pdetrial::harness
