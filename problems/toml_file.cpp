#include "problems/toml_file.hpp"

#include <algorithm>

namespace pdetrial::problems {

toml::table parse_toml(const TextFile& file) {
  try {
    return toml::parse(file.text, file.path.string());
  } catch (const toml::parse_error& error) {
    std::string_view hint;
    if (file.text.find("“") != std::string::npos || file.text.find("‘") != std::string::npos)
      hint = "; the file has curly quotes, and text needs straight ones";
    if (error.description().find("escape") != std::string_view::npos) hint = "; write paths with / and not \\";
    throw LocatedError("{}, line {}: not valid TOML (UTF-8): {}{}", file.path.string(), error.source().begin.line,
                       error.description(), hint);
  }
}

std::string location_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  return fmt::format("{}, line {}", source.path ? *source.path : "", source.begin.line);
}

void fail_at(const toml::node& node, std::string_view cause) { throw LocatedError("{}: {}", location_of(node), cause); }

void allow_keys(const toml::table& table, const std::vector<std::string>& known, std::string_view kind) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(known, key.str()) == 0) fail_at(value, unknown_name(kind, key.str(), known));
  }
}

const toml::node& required(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) fail_at(table, fmt::format("'{}' is missing", key));
  return *node;
}

const toml::table& as_table(const toml::node& node) {
  if (!node.is_table()) fail_at(node, "expected a table");
  return *node.as_table();
}

const toml::table& table_at(const toml::table& parent, std::string_view key) {
  static const toml::table empty;
  const toml::node* node = parent.get(key);
  return node == nullptr ? empty : as_table(*node);
}

std::string as_text(const toml::node& node) {
  if (!node.is_string()) fail_at(node, "expected text in quotes");
  return node.as_string()->get();
}

std::vector<const toml::node*> items_of(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
}

}  // namespace pdetrial::problems
