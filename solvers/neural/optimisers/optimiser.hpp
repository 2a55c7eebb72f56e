#pragma once

#include <memory>
#include <optional>

#include "solvers/neural/objective.hpp"

namespace pdetrial::neural {

class Optimiser {
 public:
  struct Step {
    /// On the current batch, before or after the step.
    double loss;
    /// Whether no further step can lower it.
    bool stuck = false;
  };

  virtual ~Optimiser() = default;

  /// `progress` runs from 0 to 1 over the optimiser's share of the training.
  virtual Step step(Objective& objective, Vector& weights, double progress) = 0;
  /// Called when the objective's points have changed between steps that otherwise see the same ones.
  virtual void forget() {}
};

/// The share of the peak learning rate: a linear warm-up over the first 2%, then a cosine down to zero.
double schedule(double progress);

std::unique_ptr<Optimiser> make_adam(double learning_rate);
/// With momentum 0.9.
std::unique_ptr<Optimiser> make_sgd(double learning_rate);
/// The rest need the same points at every step.
std::unique_ptr<Optimiser> make_lbfgs();
/// Levenberg-Marquardt with geodesic acceleration.
std::unique_ptr<Optimiser> make_gauss_newton();
/// Gauss-Newton by a rank-revealing QR on the weights from `first` on; the others stay as they are.
std::unique_ptr<Optimiser> make_least_squares(Index first);

}  // namespace pdetrial::neural
