#pragma once

#include "solvers/monitor.hpp"
#include "solvers/numerics/discrete_system.hpp"
#include "solvers/numerics/levels.hpp"
#include "solvers/numerics/sparse_solver.hpp"
#include "solvers/numerics/step_control.hpp"

namespace pdetrial::numerics {

struct Evolution {
  Levels levels;
  long steps;
  long newton_steps;
};

/// Steps from `state` to the final time by Radau IIA collocation, with steps of its own choosing. Leaves the last state
/// in `state`. Throws RunError where the steps become too short.
///
/// The error that it controls is that of the polynomial within each step. At the end of a step the error is of about
/// twice that order, so little adds up, and a wave is not damped. Every stage has the polynomial's order, so boundary
/// data that move cost none, and unknowns with no derivative in time need no special care.
Evolution evolve(const problems::Problem& problem, const Space& space, DiscreteSystem& system, const Dofs& dofs,
                 const StepControl& control, State& state, solvers::Monitor& monitor);

}  // namespace pdetrial::numerics
