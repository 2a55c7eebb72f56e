#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"
#include "problems/files/toml_library.hpp"

/// Typed access to TOML, where every failure is an InputError that gives the file and line.
namespace pdetrial::problems {

/// An InputError that already says where it is.
class LocatedError : public InputError {
 public:
  using InputError::InputError;
};

toml::table parse_toml(const TextFile& file);

/// "FILE, line N"
std::string location_of(const toml::node& node);
[[noreturn]] void fail_at(const toml::node& node, std::string_view cause);

/// Calls `action`, and gives its InputError the place of `node` unless it has one.
template <class Action>
auto located_at(const toml::node& node, const Action& action) {
  try {
    return action();
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    fail_at(node, error.what());
  }
}

void allow_keys(const toml::table& table, const std::vector<std::string>& known, std::string_view kind = "key");
const toml::node& required(const toml::table& table, std::string_view key);

const toml::table& as_table(const toml::node& node);
/// The table under `key`, or an empty one.
const toml::table& table_at(const toml::table& parent, std::string_view key);
std::string as_text(const toml::node& node);
/// The items of a list, or the node itself if it is not one; nothing for a null pointer.
std::vector<const toml::node*> items_of(const toml::node* node);

}  // namespace pdetrial::problems
