#include "problems/files/toml_file.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace pdetrial::problems {

namespace {

std::string place_in(const toml::source_region& source) {
  return source.path ? fmt::format("{}, line {}", *source.path, source.begin.line) : "the dictionary";
}

std::string hint_for(const toml::parse_error& error, const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  for (toml::source_index number = 0; number < error.source().begin.line; ++number) std::getline(lines, line);
  const auto is_in_line = [&](std::string_view mark) {
    return line.substr(0, line.find('#')).find(mark) != std::string::npos;
  };
  if (is_in_line("\\") && error.description().find("escape") != std::string_view::npos)
    return "; write paths with / and not \\";
  if (std::ranges::any_of(std::array{"“", "”", "„", "‘", "’"}, is_in_line))
    return "; the line has curly quotes, and text needs straight ones";
  return "";
}

}  // namespace

toml::table parse_toml(const TextFile& file) {
  try {
    return toml::parse(file.text, file.generated ? "" : file.path.string());
  } catch (const toml::parse_error& error) {
    throw LocatedError("{}: not valid TOML (UTF-8): {}{}", place_in(error.source()), error.description(),
                       hint_for(error, file.text));
  }
}

std::string location_of(const toml::node& node) { return place_in(node.source()); }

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
