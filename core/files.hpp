#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pdetrial {

/// The files built into the program, by path: "problems/heat.toml", "studies/survey.toml".
const std::map<std::string_view, std::string_view>& embedded_files();

/// The names of the built-in TOML files in a folder, "problems" or "studies".
std::vector<std::string> built_in_names(std::string_view folder);

/// A path as one file name.
std::string flat_name(std::string path);

/// A file's text, from disk or built in.
struct TextFile {
  std::filesystem::path path;
  std::string text;
  bool built_in = false;
  /// A copy in an output folder, where the files that it refers to lie beside it under their `flat_name`.
  bool copied = false;
  /// Written out from a caller's data, so that its lines mean nothing to them.
  bool generated = false;

  /// Throws InputError where the file cannot be read.
  static TextFile read(const std::filesystem::path& path);
  /// The built-in file of this name in `folder`, or else the file at this path from `base`. `kind` names it in errors.
  static TextFile find(std::string_view folder, std::string_view kind, const std::string& name,
                       const std::filesystem::path& base = {});
  /// What `find` takes for it: a built-in name, or a path.
  [[nodiscard]] std::string name() const { return built_in ? path.stem() : path; }

  /// A file that this one refers to.
  [[nodiscard]] TextFile neighbour(const std::string& relative) const;
};

}  // namespace pdetrial
