#pragma once

#include "solvers/neural/recipe.hpp"

namespace pdetrial::neural {

/// The one training loop.
solvers::Outcome train(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor);

}  // namespace pdetrial::neural
