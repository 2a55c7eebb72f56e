#pragma once

#include <cmath>

#include "solvers/neural/objective.hpp"

/// What points that are not trained on tell about a training.
namespace pdetrial::neural {

/// Keeps the weights that had the least loss on its own points.
class BestWeights {
 public:
  explicit BestWeights(Objective objective) : objective_(std::move(objective)) {}

  [[nodiscard]] Objective& objective() { return objective_; }
  [[nodiscard]] long evaluations() const { return objective_.evaluations(); }
  [[nodiscard]] const Vector& best() const { return best_; }

  void offer(const Vector& weights);

 private:
  Objective objective_;
  Vector best_;
  double least_loss_ = HUGE_VAL;
};

struct Ending {
  Termination termination;
  std::string message{};
};

/// A small loss only shows convergence if the loss on unseen points bears it out. `stuck` says that the optimiser
/// stopped for want of progress.
Ending judge_training(bool stuck, double loss, double unseen_loss);

}  // namespace pdetrial::neural
