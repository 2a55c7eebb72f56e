#pragma once

#include <filesystem>
#include <string>

#include "core/disk.hpp"
#include "results/records/record.hpp"

/// Where this copy of the program finds its parts, and what it was built from.
namespace pdetrial::harness {

/// The folder that holds bin/, lib/ and share/.
fs::path installed_prefix();
fs::path program_path();
/// Templates, the Python helper and the report's scripts.
fs::path shared_file(const std::string& name);
/// The folder that holds the Python module.
fs::path python_packages();
/// A program of the environment that pdetrial was built in: cmake, ninja, g++ or python.
fs::path tool(const std::string& name);
/// The user's cache, under XDG_CACHE_HOME or ~/.cache. All that is in it can be made again.
fs::path cache_folder();

/// A hash of the sources of a part; see cmake/Fingerprints.cmake.
std::string fingerprint(const std::string& part);
std::string version();
/// A record's `build`, less the method's code.
results::Build build_description();

/// 16 hexadecimal digits.
std::string digest(std::string_view text);
/// The value of an environment variable; empty where it is not set.
std::string environment(const char* name);

}  // namespace pdetrial::harness
