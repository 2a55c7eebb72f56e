#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"
#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// The names that an expression may use.
struct Scope {
  std::vector<std::string> axes;
  /// Each name's value, found on demand so that a file's entries may use each other in any order.
  std::map<std::string, std::function<Expr()>, std::less<>> names;
  /// The outward normal by axis, for the suffix `n`. Empty away from the boundary.
  std::vector<Expr> normal;
  /// How deep the parsers of an expression, and of the names that it uses, are together.
  mutable int nesting = 0;
};

/// `left = right`. The right side is absent where it is the word `exact`.
struct Relation {
  Expr left;
  std::optional<Expr> right;
};

/// Both throw InputError, with the column, on text that is not an expression or relation.
Expr parse_expression(std::string_view text, const Scope& scope);
Relation parse_relation(std::string_view text, const Scope& scope);

/// An expression with no names of its own, such as "0.01/pi".
double parse_number(std::string_view text);

/// Each value is a number, or such an expression. The error names the parameter.
Parameters parse_parameters(const Settings& given);

/// Whether `name` may be given to an unknown, parameter, definition or field.
bool is_free_name(std::string_view name);

}  // namespace pdetrial::problems
