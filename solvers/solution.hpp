#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "problems/program.hpp"

namespace pdetrial::solvers {

using Json = nlohmann::json;
using problems::Derivative;
using problems::Expr;

/// An unknown written as `lift + multiplier * network`, which meets some of its conditions for any network.
struct BuiltIn {
  Expr lift;
  Expr multiplier;
};

/// What a method returns: a function on the whole domain.
class Solution {
 public:
  virtual ~Solution() = default;

  /// A row for each point and a column for each jet (`Expr::jet`), none of an order above `max_order`.
  [[nodiscard]] virtual Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const = 0;
  [[nodiscard]] virtual int max_order() const = 0;
  /// One for each unknown where conditions are built in; otherwise none.
  [[nodiscard]] virtual std::vector<BuiltIn> built_in() const { return {}; }
  /// Everything that `Method::load` needs, beside the problem.
  [[nodiscard]] virtual Json save() const = 0;
};

/// The unknowns themselves, as jets.
inline std::vector<Expr> values_of(int unknowns) {
  std::vector<Expr> jets;
  jets.reserve(unknowns);
  for (int unknown = 0; unknown < unknowns; ++unknown) jets.push_back(Expr::jet(unknown));
  return jets;
}

}  // namespace pdetrial::solvers
