#include <charconv>

#include "harness/commands/commands.hpp"
#include "problems/error.hpp"
#include "problems/parser.hpp"

namespace pdetrial::harness {
namespace {

std::pair<std::string, std::string> split(const std::string& assignment) {
  const std::size_t at = assignment.find('=');
  if (at == std::string::npos || at == 0) throw InputError("'{}' is not of the form NAME=VALUE", assignment);
  return {assignment.substr(0, at), assignment.substr(at + 1)};
}

solvers::Value value_of(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && std::isfinite(number)) return number;
  return text;
}

}  // namespace

solvers::Settings parse_settings(const Words& assignments) {
  solvers::Settings settings;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split(assignment);
    const solvers::Value value = value_of(text);
    if (settings.emplace(name, value).first->second != value)
      throw InputError("the option {} is given twice, with different values", name);
  }
  return settings;
}

problems::Parameters parse_parameters(const Words& assignments) {
  problems::Parameters parameters;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split(assignment);
    try {
      parameters[name] = problems::parse_number(text);
    } catch (const InputError& error) {
      throw InputError("--param {}: {}", name, error.what());
    }
  }
  return parameters;
}

}  // namespace pdetrial::harness
