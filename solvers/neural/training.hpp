#pragma once

#include "solvers/neural/recipe.hpp"

namespace pdetrial::neural {

/// The network that a task's options describe.
Network network_of(const Problem& problem, const solvers::Options& options);

/// The one training loop.
solvers::Outcome train(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor);

}  // namespace pdetrial::neural
