#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"

namespace pdetrial::results {

/// Where a method comes from: all that it takes to open it again, in a worker or years later.
struct MethodSource {
  std::string name;
  /// A hash of the method's code.
  std::string code{};

  /// Of a user's method: its folder, and the hash of each of its files by its path from there.
  std::string folder{};
  std::map<std::string, std::string> files{};

  /// Of a plug-in.
  std::string library{};

  /// Of an outside method: its command, and what it declares.
  std::vector<std::string> command{};
  std::optional<Settings> options{};
  std::optional<std::string> summary{};
  std::optional<bool> seeded{};
  std::optional<bool> classical{};

  [[nodiscard]] bool is_outside() const { return !command.empty(); }
  [[nodiscard]] bool is_plugin() const { return !library.empty(); }
  [[nodiscard]] bool is_built_in() const { return !is_outside() && !is_plugin(); }

  bool operator==(const MethodSource&) const = default;
};

}  // namespace pdetrial::results
