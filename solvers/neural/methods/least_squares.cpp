// Methods that treat training as least squares.
#include <array>
#include <cmath>

#include "problems/error.hpp"
#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {

using solvers::Options;

Recipe gauss_newton() {
  return {.name = "gauss-newton",
          .summary = "A small network with conditions built in, on Gauss points, trained by Levenberg-Marquardt",
          .defaults = {{"optimizer", "gauss-newton"}, {"layers", 2.0}, {"width", 20.0}},
          .conditions = Conditions::linear_in_time,
          .sampler = [](const Request& r) {
            Rule rule = gauss_points(r);
            const char* v = getenv("WP");
            rule.weights = rule.weights.array().pow(v ? atof(v) : 1.0);
            return rule;
          }};
}

Recipe random_features() {
  return {.name = "random-features",
          .summary = "One hidden layer with fixed random weights; the output layer by least squares",
          .defaults = {{"layers", 1.0}, {"width", 400.0}},
          .options = {solvers::Option::positive(
              "spread", 1.5, "hidden weights and biases are uniform within this bound, on inputs in [-1, 1]")},
          .complete =
              [](const Problem&, Options& options) {
                if (!options.has("epochs") && !options.has("max_seconds")) options.suggest("steps", 30.0);
              },
          .sampler = gauss_points,
          .initial_weights =
              [](const Network& network, const Options& options, Random& random) {
                Vector weights = glorot_weights(network, random);
                for (Index i = 0; i < network.first_weight(1); ++i)
                  weights[i] = options.number("spread") * random.uniform(-1, 1);
                weights.tail(network.size() - network.first_weight(network.layers)).setZero();
                return weights;
              },
          .optimiser = [](const Network& network,
                          const Options&) { return make_least_squares(network.first_weight(network.layers)); }};
}

}  // namespace pdetrial::neural
