#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/value.hpp"

namespace pdetrial::solvers {

using pdetrial::Settings;
using pdetrial::to_string;
using pdetrial::Value;

/// An option that a method declares.
struct Option {
  enum class Numbers : std::uint8_t { none, whole, real };

  std::string name;
  std::string help;
  /// Unset where the method derives it from the problem, or does without it.
  Value fallback{};
  Numbers numbers = Numbers::none;
  double lowest = 0;
  double highest = std::numeric_limits<double>::max();
  std::vector<std::string> words{};
  bool any_word = false;
  bool true_or_false = false;

  static Option whole(std::string name, Value fallback, double lowest, double highest, std::string help);
  static Option positive(std::string name, Value fallback, std::string help);
  /// The first word is the default.
  static Option word(std::string name, std::vector<std::string> words, std::string help);
  static Option flag(std::string name, bool fallback, std::string help);

  /// "a whole number from 2 to 100"
  [[nodiscard]] std::string accepted() const;
};

/// The options in force for one run.
class Options {
 public:
  Options() = default;
  /// Throws InputError on a name that is not declared or a value that its option does not accept.
  Options(const std::vector<Option>& declared, const Settings& given);

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] bool is(const std::string& name, const std::string& word) const;
  [[nodiscard]] double number(const std::string& name) const { return std::get<double>(values_.at(name)); }
  [[nodiscard]] int whole(const std::string& name) const { return static_cast<int>(number(name)); }
  [[nodiscard]] const std::string& word(const std::string& name) const {
    return std::get<std::string>(values_.at(name));
  }
  [[nodiscard]] bool flag(const std::string& name) const { return std::get<bool>(values_.at(name)); }
  [[nodiscard]] std::optional<double> find(const std::string& name) const;
  /// Those that are set.
  [[nodiscard]] Settings values() const;

  /// Sets an option that is still unset.
  void suggest(const std::string& name, Value value);

 private:
  Settings values_;
};

}  // namespace pdetrial::solvers
