#include "solvers/neural/validation.hpp"

#include <fmt/format.h>

namespace pdetrial::neural {

void BestWeights::offer(const Vector& weights) {
  const double loss = objective_.value(weights);
  if (loss >= least_loss_) return;
  least_loss_ = loss;
  best_ = weights;
}

Ending judge_training(bool stuck, double loss, double unseen_loss) {
  // These are mean squares of normalised residuals.
  constexpr double converged_loss = 1e-12;
  constexpr double harmless_loss = 1e-6;
  constexpr double largest_gap = 1e3;
  Ending ending{stuck ? Termination::stalled : Termination::budget};
  if (stuck && std::max(loss, unseen_loss) < converged_loss) ending.termination = Termination::converged;
  if (!(unseen_loss < std::max(largest_gap * loss, harmless_loss))) {
    ending.message = fmt::format(
        "the loss is {:.1e} on the training points but {:.1e} between them; more points may help", loss, unseen_loss);
  } else if (stuck && loss > converged_loss) {
    ending.message = fmt::format("no step lowers the loss below {:.1e}", loss);
  }
  return ending;
}

}  // namespace pdetrial::neural
