#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

namespace pdetrial {

/// Unset, a number, a word, or true or false: what an option holds, and what a table's query reads off a record.
using Value = std::variant<std::monostate, double, std::string, bool>;

/// Options by name.
using Settings = std::map<std::string, Value>;

/// A problem's parameters by name.
using Parameters = std::map<std::string, double>;

/// As a table shows it: no quotes, no decimals on a whole number, and nothing where it is unset.
std::string to_string(const Value& value);

inline bool is_set(const Value& value) { return !std::holds_alternative<std::monostate>(value); }

/// Unset where the name is missing.
const Value& value_of(const Settings& settings, const std::string& name);

/// Nothing unless the value is a number.
std::optional<double> number_in(const Value& value);

}  // namespace pdetrial
