#pragma once

#include <optional>
#include <set>

#include "core/disk.hpp"
#include "results/records/method_source.hpp"

/// Which files make up a user's method, and whether they have changed.
namespace pdetrial::harness {

using Files = std::set<fs::path>;

/// Adds a file, or a folder with all that is below it. Environments, builds, results, notes and studies may sit in a
/// method's folder without being part of the method.
void add_tree(const fs::path& path, Files& files);

/// A script's imports are not on its command line. This adds the script, and the files of its kind and the packages
/// beside it that it mentions.
void add_with_imports(const fs::path& script, Files& files);

/// Lists the files in the source, each with its hash, and adds them to its code.
void fingerprint_files(const Files& files, results::MethodSource& source);

/// One of the files that a source lists, if it is no longer as it was.
std::optional<fs::path> changed_file(const results::MethodSource& source);

}  // namespace pdetrial::harness
