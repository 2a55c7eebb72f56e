#include "harness/methods/toml_values.hpp"

#include <cmath>
#include <functional>
#include <sstream>

namespace pdetrial::harness {
namespace {

void require_finite(const toml::node& node) {
  if (node.is_floating_point() && !std::isfinite(node.value_or(0.0)))
    problems::fail_at(node, "nan and inf have no form in JSON, which records and methods get; give a finite number");
  if (const toml::table* table = node.as_table()) {
    for (const auto& entry : *table) require_finite(entry.second);
  } else if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) require_finite(item);
  }
}

/// Calls `take` with the value as TOML's kind of it.
void convert(const Json& value, const std::string& key, const std::function<void(const toml::node&)>& take) {
  if (value.is_null()) throw InputError("'{}' has no value; leave it out instead", key);
  if (value.is_string()) take(toml::value(value.get<std::string>()));
  if (value.is_boolean()) take(toml::value(value.get<bool>()));
  if (value.is_number_integer()) take(toml::value(value.get<std::int64_t>()));
  if (value.is_number_float()) take(toml::value(value.get<double>()));
  if (value.is_array()) {
    toml::array list;
    for (const Json& item : value) convert(item, key, [&](const toml::node& node) { list.push_back(node); });
    take(list);
  }
  if (value.is_object()) {
    toml::table table;
    for (const auto& entry : value.items())
      convert(entry.value(), entry.key(), [&](const toml::node& node) { table.insert(entry.key(), node); });
    take(table);
  }
}

}  // namespace

Json json_of_toml(const toml::node& node) {
  require_finite(node);
  std::ostringstream text;
  text << toml::json_formatter(node);
  return Json::parse(text.str());
}

Value option_value(const toml::node& node, std::string_view name) {
  if (node.is_boolean()) return node.value_or(false);
  if (node.is_string()) return problems::as_text(node);
  if (!node.is_number()) {
    problems::fail_at(
        node, fmt::format("'{}' takes a number, a word, true or false; anything else belongs in 'extra'", name));
  }
  require_finite(node);
  return node.value_or(0.0);
}

TextFile file_of(const toml::table& table, const std::filesystem::path& path) {
  toml::table top = table;
  top.is_inline(false);
  std::ostringstream text;
  text << toml::toml_formatter(top, toml::format_flags::allow_unicode_strings) << '\n';
  return {.path = path, .text = text.str(), .generated = true};
}

TextFile file_of(const Json& object, const std::filesystem::path& path) {
  TextFile file;
  convert(object, "", [&](const toml::node& node) { file = file_of(problems::as_table(node), path); });
  return file;
}

}  // namespace pdetrial::harness
