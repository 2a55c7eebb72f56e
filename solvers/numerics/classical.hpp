#pragma once

#include <memory>
#include <vector>

#include "solvers/method.hpp"
#include "solvers/numerics/loads.hpp"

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

/// `grid` and `time_steps`.
std::vector<solvers::Option> classical_options();
/// Fills them in. A grid cell has `nodes_per_cell` nodes along each axis.
void complete_classical(const solvers::Problem& problem, solvers::Options& options, int nodes_per_cell);
/// The limits that come from time stepping, initial conditions and point constraints.
void require_classical_support(const solvers::Problem& problem);

/// Adds the point constraints, then solves by Newton's method, through time if there is any.
solvers::Outcome solve_classical(const solvers::Task& task, Discretisation discretisation, const ThinLoads& loads,
                                 solvers::Monitor& monitor);

}  // namespace pdetrial::numerics
