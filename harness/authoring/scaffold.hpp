#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/disk.hpp"

namespace pdetrial::harness {

enum class Scaffold : std::uint8_t { problem, study, method };

struct Scaffolded {
  /// What a command takes to name it.
  fs::path path;
  std::vector<fs::path> files;
};

/// Writes a working problem, study or method to start from: a template or, with `from`, a copy of a built-in one.
/// Throws InputError, and writes nothing, if one of its files is there already.
Scaffolded scaffold(Scaffold kind, const std::string& name, const std::string& from);

}  // namespace pdetrial::harness
