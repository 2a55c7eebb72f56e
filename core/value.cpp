#include "core/value.hpp"

#include <fmt/format.h>

namespace pdetrial {

std::string to_string(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  return is_set(value) ? std::get<std::string>(value) : "";
}

const Value& value_of(const Settings& settings, const std::string& name) {
  static const Value unset;
  const auto found = settings.find(name);
  return found == settings.end() ? unset : found->second;
}

std::optional<double> number_in(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  return number == nullptr ? std::nullopt : std::optional(*number);
}

}  // namespace pdetrial
