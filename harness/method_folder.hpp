#pragma once

#include "harness/installation.hpp"
#include "problems/toml_file.hpp"

/// Users' methods on disk. See registry.hpp for what a source is.
namespace pdetrial::harness {

/// Of a folder with a method.toml or a CMakeLists.txt, which is built if need be, or of a plug-in's library.
Json source_at(const fs::path& path);

/// Of a table with `command`, and optionally `files`, `seeded`, `classical` and `options`. The command runs in
/// `folder`. Its code is the files that it names, those beside them that these mention, and `files`.
Json command_source(const toml::table& table, const std::string& name, const fs::path& folder);

/// Throws InputError unless a plug-in's library was built against this program's headers. It runs none of its code.
void require_same_version(const fs::path& library);

/// One of the files that a source lists, if it is no longer as it was.
std::optional<std::string> changed_file(const Json& source);

/// Installs a folder's requirements.txt into its own .venv, which its command then finds first. The
/// environment sees pdetrial's NumPy and PyTorch unless the requirements ask for others.
void install_requirements(const fs::path& folder);

/// A record can name any command or library. These keep a list, in the cache, of those that this user has run.
void trust(const Json& source);
bool is_trusted(const Json& source);

}  // namespace pdetrial::harness
