#include "core/mapping.hpp"

namespace pdetrial {

Json json_of_value(const Value& value) {
  constexpr double largest_whole = 1e15;
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  const std::optional<double> number = number_in(value);
  if (!number) return {};
  const bool is_whole = *number == std::round(*number) && std::abs(*number) < largest_whole;
  return is_whole ? Json(std::llround(*number)) : json_of(*number);
}

Value value_of_json(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_number()) return json.get<double>();
  if (json.is_boolean()) return json.get<bool>();
  return json.is_string() ? json.get<std::string>() : dump(json);
}

}  // namespace pdetrial
