#include "solvers/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace pdetrial::solvers {
namespace {

bool accepts(const Option& option, const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value))
    return option.any_word || std::ranges::count(option.words, *word) > 0;
  if (std::holds_alternative<bool>(value)) return option.true_or_false;
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && option.numbers != Option::Numbers::none && *number >= option.lowest &&
         *number <= option.highest && (option.numbers == Option::Numbers::real || *number == std::round(*number));
}

}  // namespace

Option Option::whole(std::string name, Value fallback, double lowest, double highest, std::string help) {
  return {std::move(name), std::move(help), std::move(fallback), Numbers::whole, lowest, highest};
}

Option Option::positive(std::string name, Value fallback, std::string help) {
  return {std::move(name), std::move(help), std::move(fallback), Numbers::real, std::numeric_limits<double>::min()};
}

Option Option::word(std::string name, std::vector<std::string> words, std::string help) {
  return {.name = std::move(name), .help = std::move(help), .fallback = words.front(), .words = words};
}

Option Option::flag(std::string name, bool fallback, std::string help) {
  return {.name = std::move(name), .help = std::move(help), .fallback = fallback, .true_or_false = true};
}

std::string Option::accepted() const {
  std::vector<std::string> forms = words;
  if (numbers == Numbers::whole) forms.push_back(fmt::format("a whole number from {} to {}", lowest, highest));
  if (numbers == Numbers::real)
    forms.push_back(lowest < 0   ? "a number"
                    : lowest < 1 ? "a positive number"
                                 : fmt::format("a number from {} up", lowest));
  if (any_word) forms.emplace_back("a word");
  if (true_or_false) forms.emplace_back("true or false, without quotes");
  return fmt::format("{}", fmt::join(forms, " or "));
}

Options::Options(const std::vector<Option>& declared, const Settings& given) {
  std::vector<std::string> names;
  for (const Option& option : declared) {
    names.push_back(option.name);
    values_[option.name] = option.fallback;
  }
  for (const auto& [name, value] : given) {
    const auto option = std::ranges::find(declared, name, &Option::name);
    if (option == declared.end()) throw InputError("{}", unknown_name("option", name, names));
    if (std::holds_alternative<bool>(value) && std::ranges::count(option->words, to_string(value)) > 0) {
      values_[name] = to_string(value);  // an option may have "true" among its words
      continue;
    }
    if (!accepts(*option, value))
      throw InputError("{} must be {}, not '{}'", name, option->accepted(), to_string(value));
    values_[name] = value;
  }
}

bool Options::has(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() && !std::holds_alternative<std::monostate>(found->second);
}

bool Options::is(const std::string& name, const std::string& word) const {
  return has(name) && values_.at(name) == Value(word);
}

std::optional<double> Options::find(const std::string& name) const {
  return has(name) ? std::optional(number(name)) : std::nullopt;
}

Settings Options::values() const {
  Settings set = values_;
  std::erase_if(set, [](const auto& entry) { return !is_set(entry.second); });
  return set;
}

void Options::suggest(const std::string& name, Value value) {
  if (!has(name)) values_.at(name) = std::move(value);
}

}  // namespace pdetrial::solvers
