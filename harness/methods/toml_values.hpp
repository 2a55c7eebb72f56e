#pragma once

#include "core/json.hpp"
#include "core/value.hpp"
#include "problems/files/toml_file.hpp"

/// Between TOML's values and those that methods and callers have.
namespace pdetrial::harness {

/// These two throw InputError, with the line, on a value that would not arrive as it is written.
Json json_of_toml(const toml::node& node);
Value option_value(const toml::node& node, std::string_view name);

/// A problem or a study that is given as data, written out as the file that it stands for. Paths in it are taken from
/// the folder of `path`. Throws InputError on a null, which TOML lacks.
TextFile file_of(const toml::table& table, const std::filesystem::path& path);
TextFile file_of(const Json& object, const std::filesystem::path& path);

}  // namespace pdetrial::harness
