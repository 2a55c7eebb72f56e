#include "harness/toml_json.hpp"

#include <cmath>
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

}  // namespace

results::Json json_of(const toml::node& node) {
  require_finite(node);
  std::ostringstream text;
  text << toml::json_formatter(node);
  return results::Json::parse(text.str());
}

solvers::Value value_of(const toml::node& node, std::string_view name) {
  if (node.is_boolean()) return node.value_or(false);
  if (node.is_string()) return problems::as_text(node);
  if (!node.is_number()) {
    problems::fail_at(
        node, fmt::format("'{}' takes a number, a word, true or false; anything else belongs in 'extra'", name));
  }
  require_finite(node);
  return node.value_or(0.0);
}

}  // namespace pdetrial::harness
