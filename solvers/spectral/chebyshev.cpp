#include "solvers/spectral/chebyshev.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/collocation.hpp"
#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/refinement.hpp"
#include "solvers/numerics/shocks.hpp"
#include "solvers/spectral/lines.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::Grid;
using problems::Problem;

/// Collocation factorises its matrix up to the first size, and up to the second where iterations fail.
constexpr double most_quickly_factorised = 700;
constexpr double most_factorised = 1.2e4;

/// Time steps land on a switch that depends on time alone.
bool switches_in_space(const problems::Expr& equation, const Problem& problem) {
  const std::vector time{problems::Expr::axis(problem.domain.time_axis())};
  return std::ranges::any_of(find_all({equation}, problems::Op::less), [&](const problems::Expr& test) {
    return test.has(problems::Op::jet) || find_all({test}, problems::Op::axis) != time;
  });
}

solvers::Outcome collocate_with(Stencils stencils, const numerics::Resolution& resolution, const Problem& problem,
                                solvers::Monitor& monitor) {
  Grid::Lines lines;
  for (int axis = 0; axis < problem.domain.space_dimension(); ++axis)
    lines.push_back(global_line(problem.domain.axes[axis], resolution.grid, stencils));
  const auto grid = std::make_shared<Grid>(std::move(lines), problem.unknown_count(), max_order);
  const numerics::Spacing spacing(problem, resolution.grid);
  const numerics::ThinLoads loads(spacing, positions_of(*grid), 1);
  numerics::Discretisation result = collocate_conditions(problem, grid, 0, loads);
  result.time_order = 4;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    add_at_nodes(expand(problem.equations[governing_equations(problem)[unknown]]), problems::Region::inside, 0,
                 equation_rows(*grid, result, unknown), loads, result);
  }
  return numerics::solve_classical(problem, resolution, std::move(result), loads, monitor);
}

solvers::Outcome collocate(const numerics::Resolution& resolution, const Problem& problem, solvers::Monitor& monitor) {
  const double unknowns = unknowns_on(resolution.grid, problem);
  // Even steps in time share one set of factors.
  const double most_direct = resolution.time_steps ? 4 * most_quickly_factorised : most_quickly_factorised;
  if (problem.domain.space_dimension() > 1 && unknowns > most_direct) {
    try {
      return collocate_with(Stencils::local, resolution, problem, monitor);
    } catch (const RunError& error) {
      if (error.status() != Status::failed) throw;
      if (unknowns > most_factorised) {
        throw RunError(Status::failed, fmt::format("{}; past {} unknowns, collocation's iterations also fail where "
                                                   "convection or short waves dominate",
                                                   error.what(), most_factorised));
      }
    }
  }
  return collocate_with(Stencils::whole, resolution, problem, monitor);
}

/// With the viscosity that spreads the fastest shock over the widest cell. Nothing where no front is thinner than that.
std::optional<Problem> with_viscosity_for(int grid, const Problem& problem) {
  const double steps = numerics::steps_for_shocks(problem, grid);
  const auto waves = numerics::steepening_waves(problem);
  if (!waves || steps == 0 || space_order(problem) != 2) return std::nullopt;
  Problem viscous = problem;
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
      const double cell = problem.domain.axes[axis].length() / (grid - 1);
      const double speed = steps * cell / problem.domain.axes.back().length();
      const double widest_cell = std::numbers::pi / 2 * cell;
      viscous.equations[governing] -=
          waves->unknowns[unknown].inertia * (speed * widest_cell / 2) * problems::Expr::jet(unknown, {axis, axis});
    }
    ++unknown;
  }
  return viscous;
}

}  // namespace

double most_unknowns(const Problem& problem) {
  return std::array{2e3, 1e6, 3e5}.at(problem.domain.space_dimension() - 1);
}

double unknowns_on(double grid, const Problem& problem) {
  return problem.unknown_count() * std::pow(grid, problem.domain.space_dimension());
}

void require_collocation(const Problem& problem, const solvers::Options& options) {
  numerics::require_collocation_support(problem);
  if (std::ranges::any_of(problem.equations, [&](const problems::Expr& e) { return switches_in_space(e, problem); }))
    solvers::unsupported("the equation is piecewise, which one polynomial cannot follow");
  if (options.find("grid").value_or(HUGE_VAL) <= space_order(problem))
    solvers::unsupported("the grid leaves no point for the equation");
}

bool can_collocate(const Problem& problem, const solvers::Options& options) {
  const double grid = options.find("grid").value_or(max_order + 1);
  return space_order(problem) <= max_order && grid > space_order(problem) &&
         unknowns_on(grid, problem) <= std::min(most_unknowns(problem), most_factorised);
}

solvers::Outcome collocate_stably(const numerics::Resolution& resolution, const Problem& problem,
                                  solvers::Monitor& monitor) {
  try {
    return collocate(resolution, problem, monitor);
  } catch (const RunError& error) {
    const std::optional<Problem> viscous = with_viscosity_for(resolution.grid, problem);
    if (error.status() != Status::failed || !viscous) throw;
    solvers::Outcome outcome = collocate(resolution, *viscous, monitor);
    outcome.message = "a front is too thin for this grid, so a viscosity spreads it over a cell";
    outcome.expected_order = 1;
    return outcome;
  }
}

solvers::Outcome collocate_to(double tolerance, const Problem& problem, solvers::Monitor& monitor) {
  const int dimension = problem.domain.space_dimension();
  numerics::Search search(problem, tolerance);
  const auto solve = [&](double cells, numerics::Resolution resolution) {
    resolution.grid = static_cast<int>(cells) + 1;
    return numerics::described(collocate(resolution, problem, monitor), fmt::format("grid {}", resolution.grid));
  };
  // Each step in time may take new factors.
  const double unknowns = std::min(most_unknowns(problem), numerics::most_unknowns(problem.domain) / 4) /
                          (problem.domain.has_time() ? 3 : 1) / problem.unknown_count();
  const double growth = dimension == 3 ? 1.25 : 1.4;
  return refine(search,
                {.solve = solve,
                 .first = 8,
                 .last = std::pow(unknowns, 1.0 / dimension) - 1,
                 .needed = numerics::nodes_needed(problem, {.pieces = 1, .follows_features = false}).in_space / 3,
                 .order = 8,
                 .may_fall_faster = true,
                 .growth = growth,
                 .least_growth = 1.2,
                 .most_growth = growth});
}

}  // namespace pdetrial::spectral
