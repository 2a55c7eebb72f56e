#pragma once

#include "solvers/neural/recipe.hpp"

namespace pdetrial::neural {

/// What each candidate adds to the equations' part of the loss. It leaves them as the objective's interior points.
inline Vector shares_of_loss(const Training& training, const Rule& candidates) {
  training.objective.set_points(0, candidates);
  const Index equations = training.task.problem.unknown_count();
  const Index count = candidates.points.rows();
  return training.objective.residuals(training.weights)
      .head(count * equations)
      .reshaped(equations, count)
      .colwise()
      .squaredNorm();
}

}  // namespace pdetrial::neural
