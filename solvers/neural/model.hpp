#pragma once

#include "solvers/neural/network_solution.hpp"
#include "solvers/neural/recipe.hpp"

namespace pdetrial::neural {

/// The network that a task's options describe.
Network network_of(const Problem& problem, const solvers::Options& options);

/// What is trained: a recipe's network in its trial form, on its engine, with the weights.
class Model {
 public:
  /// Draws the initial weights. `recipe` must outlive it.
  Model(const Recipe& recipe, const solvers::Task& task, const problems::Scales& scales, Random& random);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  /// The network's, and then the trial's scalars.
  [[nodiscard]] Vector& weights() { return weights_; }

  /// It must not outlive the model.
  [[nodiscard]] Objective objective(const std::vector<Term>& terms, bool reuse_points = true) const {
    return {terms, trial_, network_, *engine_, reuse_points};
  }

  /// At the present weights.
  [[nodiscard]] std::shared_ptr<NetworkSolution> solution() const {
    return std::make_shared<NetworkSolution>(network_, trial_, weights_, recipe_.module, draw_);
  }

 private:
  const Recipe& recipe_;
  Network network_;
  Trial trial_;
  ModuleDraw draw_;
  std::unique_ptr<Engine> engine_;
  Vector weights_;
};

}  // namespace pdetrial::neural
