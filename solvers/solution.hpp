#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "problems/symbolic/program.hpp"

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

  /// A row for each point and a column for each jet (`Expr::jet`), none of an order above `max_order_in_cells`.
  [[nodiscard]] virtual Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const = 0;
  [[nodiscard]] virtual int max_order() const = 0;
  /// The highest order that `evaluate` gives cell by cell. Above `max_order`, such derivatives leave out the kinks
  /// between cells, so they serve for a stress but not for a residual.
  [[nodiscard]] virtual int max_order_in_cells() const { return max_order(); }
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
