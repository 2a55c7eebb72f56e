#pragma once

#include <vector>

#include "problems/scales.hpp"
#include "results/records/scores.hpp"
#include "solvers/solution.hpp"

namespace pdetrial::harness {

/// A run is `unconverged` above this scaled residual.
inline constexpr double largest_converged_residual = 1e-3;

/// Measures how well a solution meets the equations and conditions, on points that no method trains on.
class ResidualMeter {
 public:
  /// `inside` is a rule over the domain. `problem` must outlive it.
  ResidualMeter(const problems::Problem& problem, const problems::Rule& inside);

  [[nodiscard]] results::Residuals measure(const solvers::Solution& solution, bool with_scaled) const;

 private:
  /// Some relations, and a rule for the place where they hold, with weights that add up to 1.
  struct Place {
    std::vector<problems::Expr> relations;
    problems::Rule rule;
    /// The weight of each relation's mean square in the scaled residual.
    Vector scaling;
  };

  /// For a solution that gives only values. Of a few step sizes, the one that suits it best counts.
  [[nodiscard]] double scaled_by_differences(const solvers::Solution& solution) const;

  const problems::Problem& problem_;
  /// The inside, then each side with conditions, and then each constraint.
  std::vector<Place> places_;
  std::size_t sides_ = 0;
};

}  // namespace pdetrial::harness
