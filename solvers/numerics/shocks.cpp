#include "solvers/numerics/shocks.hpp"

#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::numerics {
namespace {

using SquareMatrix = std::vector<std::vector<Expr>>;

/// Real eigenvalues lie within sqrt(n - 1) standard deviations of their mean (Wolkowicz and Styan, 1980), and two
/// traces give both. That is exact for two unknowns, and adds 15% to the speed of sound for Euler's three.
Expr bound_on_eigenvalues(const SquareMatrix& matrix) {
  const auto count = static_cast<double>(matrix.size());
  Expr mean;
  for (std::size_t i = 0; i < matrix.size(); ++i) mean += matrix[i][i] / count;
  Expr squares;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (std::size_t j = 0; j < matrix.size(); ++j)
      squares += i == j ? pow(matrix[i][i] - mean, 2) : matrix[i][j] * matrix[j][i];
  }
  // The root keeps a finite slope where the eigenvalues meet.
  return abs(mean) + sqrt(abs(squares) * ((count - 1) / count) + 1e-200);
}

/// The values that a side's conditions give, and those of `otherwise` for the other unknowns.
std::vector<Expr> state_on(const Problem& problem, int side, std::vector<Expr> otherwise) {
  for (const Expr& residual : problem.conditions_on(side)) {
    const auto given = problems::as_assignment(residual);
    if (given && given->jet.order() == 0) otherwise[given->jet.index()] = given->value;
  }
  return otherwise;
}

}  // namespace

std::optional<SteepeningWaves> steepening_waves(const Problem& problem) {
  const Domain& domain = problem.domain;
  if (!domain.has_time() || is_linear(problem) || space_order(problem) > 2) return std::nullopt;
  const int count = problem.unknown_count();
  SteepeningWaves waves;
  std::vector<SquareMatrix> by_axis(domain.space_dimension(), SquareMatrix(count));
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    const Expr equation = expand(problem.equations[governing]);
    const Expr inertia = partial(equation, Expr::jet(unknown, {domain.time_axis()}));
    if (inertia.is(0) || time_order(problem, unknown) > 1) return std::nullopt;
    const DivergenceForm form = divergence_form(problem.equations[governing], domain);
    SteepeningWaves::Unknown& own = waves.unknowns.emplace_back(inertia);
    for (int axis = 0; axis < domain.space_dimension(); ++axis) {
      own.diffusivities.push_back(abs(partial(equation, Expr::jet(unknown, {axis, axis})) / inertia));
      for (int carried = 0; carried < count; ++carried) {
        const Expr velocity = velocity_in(form, carried, axis, domain) / inertia;
        if (order_of(velocity) > 0) return std::nullopt;
        waves.are_coupled = waves.are_coupled || (carried != unknown && !velocity.is(0));
        by_axis[axis][unknown].push_back(velocity);
      }
    }
    ++unknown;
  }
  bool can_steepen = false;
  for (const SquareMatrix& matrix : by_axis) {
    for (int unknown = 0; unknown < count; ++unknown) {
      const Expr speed = waves.are_coupled ? bound_on_eigenvalues(matrix) : abs(matrix[unknown][unknown]);
      waves.unknowns[unknown].speeds.push_back(speed);
      can_steepen = can_steepen || speed.has(problems::Op::jet);
    }
  }
  return can_steepen ? std::optional(waves) : std::nullopt;
}

double steps_for_shocks(const Problem& problem, int grid) {
  const Domain& domain = problem.domain;
  const std::optional<SteepeningWaves> waves = steepening_waves(problem);
  if (!waves) return 0;
  const std::vector<Expr> at_the_start =
      state_on(problem, domain.side_at(domain.time_axis(), false), std::vector<Expr>(problem.unknown_count()));
  double steps = 0;
  for (const problems::Condition& condition : problem.conditions) {
    const std::vector<Expr> state = state_on(problem, condition.side, at_the_start);
    const Matrix points = sampled(domain, condition).points;
    for (int axis = 0; axis < domain.space_dimension(); ++axis) {
      const double cell = domain.axes[axis].length() / (grid - 1);
      for (const auto& [inertia, speeds, diffusivities] : waves->unknowns) {
        if (!speeds[axis].has(problems::Op::jet)) continue;
        const Expr cells_crossed = select(less(2 * diffusivities[axis], speeds[axis] * cell), speeds[axis], 0) *
                                   (domain.axes.back().length() / cell);
        steps = std::max(steps, evaluate(with_unknowns(cells_crossed, state), points).maxCoeff());
      }
    }
  }
  return std::isfinite(steps) ? std::ceil(steps - 1e-6) : 0;
}

double even_steps_for(const Problem& problem, int grid) {
  return std::clamp<double>(steps_for_shocks(problem, grid), grid - 1, 32 * (grid - 1));
}

bool has_shocks(const Problem& problem) {
  if (!problem.domain.is_box() || !problem.domain.has_time() || is_linear(problem)) return false;
  return space_order(problem) == 1 || steps_for_shocks(problem, 1025) > 0;
}

}  // namespace pdetrial::numerics
