#pragma once

#include "core/json.hpp"
#include "problems/case.hpp"

namespace pdetrial::harness {

/// What pdetrial has understood of a problem.
struct Inspection {
  struct Unknown {
    std::string name;
    int order_in_space;
    std::optional<int> order_in_time;
    /// It is about `offset` ± `size`.
    double offset;
    double size;
  };
  /// A side or a point, with its conditions as they were typed, or "periodic", or "none".
  struct Place {
    std::string name;
    std::vector<std::string> conditions;
  };
  struct Support {
    std::string method;
    bool applies;
    std::string reason{};
  };

  std::string name{};
  std::string description{};
  std::vector<std::string> equations{};
  std::string type{};
  bool linear = false;
  std::vector<Unknown> unknowns{};
  std::string domain{};
  Parameters parameters{};
  std::vector<Place> conditions{};
  std::string reference{};
  std::vector<std::string> warnings{};
  /// Only `check` fills it in.
  std::vector<Support> methods{};
};

Inspection inspect(const problems::Case& subject);

/// The same, with which of the built-in methods apply.
Inspection check(const problems::Case& subject);

Json to_json(const Inspection& inspection);
std::string to_text(const Inspection& inspection);

/// A line of such a text: a name, and beside it what is said of it.
std::string text_row(std::string_view name, std::string_view text);

}  // namespace pdetrial::harness
