#pragma once

#include "solvers/method.hpp"

namespace pdetrial::numerics {

/// For a problem in t alone. With no `grid` and no `time_steps`, it gets a tolerance.
void complete_ordinary(solvers::Options& options);

/// By even steps of fourth order or, with a tolerance, by Radau's method.
solvers::Outcome solve_ordinary(const solvers::Task& task, solvers::Monitor& monitor);

std::shared_ptr<const solvers::Solution> load_ordinary(const solvers::Json& saved);

}  // namespace pdetrial::numerics
