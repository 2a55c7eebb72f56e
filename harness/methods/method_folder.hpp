#pragma once

#include "core/disk.hpp"
#include "core/observer.hpp"
#include "problems/files/toml_file.hpp"
#include "results/records/method_source.hpp"

/// Reads what a user's method is from where it lies on disk.
namespace pdetrial::harness {

/// Of a folder with a method.toml or a CMakeLists.txt, which is built if need be, or of a plug-in's library.
results::MethodSource source_at(const fs::path& path, const Observer& observer);

/// Of a table with `command`, and optionally `files`, `seeded`, `classical` and `options`. The command runs in
/// `folder`. Its code is the files that it names, those beside them that these mention, and `files`.
results::MethodSource command_source(const toml::table& table, const std::string& name, const fs::path& folder);

}  // namespace pdetrial::harness
