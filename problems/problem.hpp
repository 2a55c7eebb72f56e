#pragma once

#include <map>
#include <string>
#include <vector>

#include "problems/geometry/domain.hpp"
#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// `residual = 0` on a side of the domain. Its data are restricted to that side.
struct Condition {
  int side;
  Expr residual;
};

/// `residual = 0` at one point of space, at all times.
struct Constraint {
  Vector at;
  Expr residual;
};

/// All that a method is told. It holds no name, no text and no solution.
struct Problem {
  Domain domain;
  std::vector<std::string> unknowns;
  /// Residuals, left side minus right, as many as there are unknowns. Divergence form is kept as `Op::diff`.
  std::vector<Expr> equations;
  /// Boundary and initial conditions. A periodic side or an outflow has none.
  std::vector<Condition> conditions;
  std::vector<Constraint> constraints;
  /// By unknown, for those that have one: where iterations start, and the typical size that the file states.
  std::map<int, Expr> guesses{};
  std::map<int, double> sizes{};

  [[nodiscard]] int unknown_count() const { return static_cast<int>(unknowns.size()); }
  [[nodiscard]] std::vector<Expr> conditions_on(int side) const {
    std::vector<Expr> residuals;
    for (const Condition& condition : conditions) {
      if (condition.side == side) residuals.push_back(condition.residual);
    }
    return residuals;
  }
};

}  // namespace pdetrial::problems
