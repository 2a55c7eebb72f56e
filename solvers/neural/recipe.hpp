#pragma once

#include <functional>
#include <string>

#include "solvers/neural/optimisers/optimiser.hpp"

namespace pdetrial::neural {

/// What a recipe may look at and change between steps.
struct Training {
  const solvers::Task& task;
  /// Term 0 is the interior.
  Objective& objective;
  const Vector& weights;
  Random& random;
  long steps;
  /// Runs from 0 to 1 over the first optimiser's steps.
  double progress;
  double loss;
};

/// A neural method: a choice of network, trial form, points, loss and optimiser, over the one training loop.
/// The defaults make a plain physics-informed network on fixed random points.
struct Recipe {
  std::string name;
  std::string summary;
  /// Defaults of the shared options that differ for this method. An unset value is left to `complete`.
  solvers::Settings defaults{};
  /// Steps of its default optimiser where the user sets no budget, in place of that optimiser's usual number.
  std::optional<double> steps{};
  /// Options of its own.
  std::vector<solvers::Option> options{};
  /// Fills in defaults that depend on the problem, before the shared ones.
  std::function<void(const Problem&, solvers::Options&)> complete{};
  /// Calls `solvers::unsupported` on what it cannot treat, beyond what no strong form can.
  std::function<void(const Problem&, const solvers::Options&)> require_support{};

  Conditions conditions = Conditions::penalised;
  std::function<std::vector<Term>(const LossContext&)> loss = residual_terms;
  /// From the mean that is minimised to the number that the method calls its loss.
  std::function<double(double mean, const solvers::Options&, const solvers::PointCounts&)> reported_loss{};

  Sampler sampler = random_points;
  /// Whether a mini-batch optimiser gets new points for each epoch.
  bool fresh_points = false;
  /// If set, the result is the network with the least loss on these points, checked after each epoch.
  Sampler validation{};
  /// Called after each step of the first optimiser. Returns whether it changed the points.
  std::function<bool(const Training&)> adapt{};

  std::function<Vector(const Network&, const solvers::Options&, Random&)> initial_weights{};
  /// Another architecture, which needs the `torch` engine. It draws its own initial weights.
  ModuleFactory module{};
  /// In place of the option `optimizer`. It is given all the points at every step, unless `batch` is a number.
  std::function<std::unique_ptr<Optimiser>(const Network&, const solvers::Options&)> optimiser{};
};

std::unique_ptr<solvers::Method> make_method(Recipe recipe);

}  // namespace pdetrial::neural
