#pragma once

#include <memory>
#include <vector>

#include "problems/analysis.hpp"
#include "solvers/method.hpp"
#include "solvers/numerics/loads.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/step_control.hpp"

/// The part of a classical method that follows its discretisation in space.
namespace pdetrial::numerics {

struct Discretisation {
  std::shared_ptr<const Space> space;
  std::vector<Block> blocks;
  /// For each degree of freedom, whether its row holds a boundary condition in place of the equation.
  std::vector<bool> holds_condition;
  /// About how much a row weighs the equation: 1 for a stencil, a cell's volume for an element.
  double row_weight = 1;
  /// 2 or 4.
  int time_order = 2;
  /// Of the L2 error; none where it falls faster than any power.
  std::optional<int> space_order{};
};

/// How finely one solve is made.
struct Resolution {
  int grid = 0;
  /// Even steps. With none, `control` chooses them.
  std::optional<int> time_steps{};
  StepControl control{};
  /// For a steady problem, an earlier solution for Newton's method to start from.
  std::shared_ptr<const solvers::Solution> start{};
};

/// `grid`, `time_steps` and `tolerance`.
std::vector<solvers::Option> classical_options();
/// Fills in the first two, unless there is a tolerance. A grid cell has `nodes_per_cell` nodes along each axis.
void complete_classical(const solvers::Problem& problem, solvers::Options& options, int nodes_per_cell);
/// Of completed options with no tolerance.
Resolution resolution_in(const solvers::Options& options);

/// What each unknown that has an initial condition, or its rate of change, starts at.
std::vector<problems::Assignment> initial_values(const solvers::Problem& problem);
/// The limits that come from time stepping, initial conditions and point constraints.
void require_classical_support(const solvers::Problem& problem);

/// Adds the point constraints, then solves by Newton's method, through time if there is any.
solvers::Outcome solve_classical(const solvers::Problem& problem, const Resolution& resolution,
                                 Discretisation discretisation, const ThinLoads& loads, solvers::Monitor& monitor);

using SolveAt = std::function<solvers::Outcome(const Resolution&)>;
/// Calls `solve`. A large nonlinear steady problem starts from its solution on a coarser grid, so that Newton's method
/// needs only one or two sets of factors on the fine one.
solvers::Outcome solve_from_coarser_grids(const solvers::Problem& problem, const Resolution& resolution,
                                          int nodes_per_cell, const SolveAt& solve);

/// Puts the resolution in space, such as "grid 65", before that in time.
solvers::Outcome described(solvers::Outcome outcome, const std::string& in_space);

/// Drops the unknowns that a method added to the problem's own `count`.
solvers::Outcome with_first_unknowns(solvers::Outcome outcome, int count);

/// Of an outcome of `solve_classical`.
inline const NodalSolution& nodal_solution_of(const solvers::Outcome& outcome) {
  return dynamic_cast<const NodalSolution&>(*outcome.solution);
}

}  // namespace pdetrial::numerics
