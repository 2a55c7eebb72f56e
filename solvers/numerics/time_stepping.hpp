#pragma once

#include "solvers/numerics/levels.hpp"
#include "solvers/numerics/newton.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::numerics {

/// Steps from `state` through the planned times, and stores the first `stored` values at each. Leaves the last state in
/// `state`. A step on which Newton's method stalls is taken in shorter ones.
///
/// The schemes are singly diagonally implicit Runge-Kutta of order 2 or 4. They are L-stable, so rough data do not
/// ring; every stage has the same matrix; and the last stage is the result, so conditions hold exactly at each level.
void step_through_time(Newton& newton, State& state, const Spacing::TimeLevels& plan, int order, Index stored,
                       LevelStore& levels, solvers::Monitor& monitor);

}  // namespace pdetrial::numerics
