#include <charconv>

#include "core/error.hpp"
#include "harness/cli/commands.hpp"
#include "problems/symbolic/parser.hpp"

namespace pdetrial::harness {
namespace {

std::pair<std::string, std::string> split(const std::string& assignment) {
  const std::size_t at = assignment.find('=');
  if (at == std::string::npos || at == 0) throw InputError("'{}' is not of the form NAME=VALUE", assignment);
  return {assignment.substr(0, at), assignment.substr(at + 1)};
}

Value value_in(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && std::isfinite(number)) return number;
  return text;
}

}  // namespace

Settings parse_settings(const Words& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split(assignment);
    const Value value = value_in(text);
    if (settings.emplace(name, value).first->second != value)
      throw InputError("the option {} is given twice, with different values", name);
  }
  return settings;
}

Parameters parse_parameters(const Words& assignments) {
  Settings given;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split(assignment);
    given[name] = text;
  }
  return problems::parse_parameters(given);
}

Words with_one_assignment_each(const Words& arguments) {
  Words words;
  for (const std::string& word : arguments) {
    const std::string option = words.size() < 2 ? "" : words[words.size() - 2];
    const bool follows_one =
        (option == "--set" || option == "--param") && word.find('=') != std::string::npos && !word.starts_with('-');
    std::error_code not_a_path;
    if (follows_one && !fs::exists(word, not_a_path))
      words.push_back(option);  // a path such as lr=0.1/p.toml is not one
    words.push_back(word);
  }
  return words;
}

}  // namespace pdetrial::harness
