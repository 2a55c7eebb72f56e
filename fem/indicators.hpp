#pragma once

#include <vector>

#include "fem/function_space.hpp"
#include "solvers/numerics/search.hpp"

namespace pdetrial::fem {

/// Where a solution is poorly resolved. A cell's indicator is the part of the solution there that one degree less could
/// not hold, relative to each unknown's size. That needs nothing from the equation.
class Indicators {
 public:
  Indicators(const numerics::NodalSolution& solution, const problems::Problem& problem, const numerics::Search& search);

  /// The root of the sum of their squares.
  [[nodiscard]] double total() const { return squares_.cwiseSqrt().norm(); }

  /// An unknown's relative error, from its distance to the solution of one degree less on the same mesh. As far as the
  /// cells' own highest parts explain that distance, the next degree adds as much less as the last one did.
  [[nodiscard]] double error_from(int unknown, double gap) const;

  /// How often to bisect each cell, so that all end up alike and the total falls to `goal`, as far as `most_cells`
  /// allows.
  [[nodiscard]] std::vector<int> cuts_for(double goal, double most_cells) const;

 private:
  [[nodiscard]] Eigen::ArrayXd cuts_down_to(double square) const;

  /// By unknown: the norm of its part of highest degree, and that part's usual ratio to the one below.
  Vector highest_parts_;
  Vector decays_;
  Vector squares_;
  int dimension_;
  /// A bisection divides the sum of the squares over a smooth cell by 2 to this power.
  double gain_;
};

}  // namespace pdetrial::fem
