#include "fem/shock_viscosity.hpp"

#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/shocks.hpp"

namespace pdetrial::fem {
namespace {

/// From 1 where the solution is smooth to 0 at a shock.
Expr smoothness_of(const problems::Problem& problem, const problems::Scales& scales, int degree) {
  // It is a half where differences between nodes are this share of the unknowns' sizes, in the mean square.
  constexpr double telling_share = 0.07;
  const int order = std::min(degree, 2);
  Expr squares;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
      const Expr derivative = Expr::jet(unknown, problems::Derivative(order, axis));
      squares += pow(pow(cell_extent(axis) / degree, order) * derivative / (telling_share * scales.size(unknown)), 2);
    }
  }
  return 1 / (1 + pow(squares / (problem.unknown_count() * problem.domain.space_dimension()), 4));
}

}  // namespace

ShockViscosity shock_viscosity_for(const problems::Problem& problem, int degree) {
  ShockViscosity result{.cells = {}, .streamline_shares = std::vector<Expr>(problem.unknown_count(), 1)};
  const std::optional<numerics::SteepeningWaves> waves = numerics::steepening_waves(problem);
  if (!waves) return result;
  const problems::Scales scales(problem);
  const Expr smoothness = smoothness_of(problem, scales, degree);
  // A velocity is near turning if it is below the change that this makes in it.
  std::vector<Expr> varied;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
    varied.push_back(Expr::jet(unknown) + scales.size(unknown) / 3);

  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const auto& [inertia, speeds, diffusivities] = waves->unknowns[unknown];
    Expr squares;
    Expr changes;
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
      if (speeds[axis].is(0)) continue;
      const Expr lacking = speeds[axis] * cell_extent(axis) / (2 * degree) - diffusivities[axis];
      const Expr slope = Expr::jet(unknown, {axis});
      result.cells[slope] = inertia * select(less(0, lacking), lacking, 0) * (1 - smoothness) * slope;
      squares += pow(speeds[axis], 2);
      changes += pow(with_unknowns(speeds[axis], varied) - speeds[axis], 2);
    }
    result.streamline_shares[unknown] = waves->are_coupled ? 0 : smoothness * squares / (squares + changes + 1e-100);
  }
  return result;
}

}  // namespace pdetrial::fem
