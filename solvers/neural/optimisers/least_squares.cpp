#include <cmath>

#include "solvers/neural/optimisers/optimiser.hpp"
#include "solvers/numerics/dense.hpp"

namespace pdetrial::neural {
namespace {

class LeastSquares final : public Optimiser {
 public:
  explicit LeastSquares(Index first) : first_(first) {}

  Step step(Objective& objective, Vector& weights, double /*progress*/) override {
    const Vector residuals = objective.residuals_and_jacobian(weights, jacobian_);
    const double loss = residuals.squaredNorm();
    const Index count = weights.size() - first_;
    const Vector change = numerics::least_squares(jacobian_.bottomRows(count).transpose(), -residuals);
    for (int halvings = 0; halvings < 10; ++halvings) {
      Vector candidate = weights;
      candidate.tail(count) += std::ldexp(1, -halvings) * change;
      if (const double lower = objective.value(candidate); lower < loss) {
        weights = candidate;
        return {lower, lower > 0.99 * loss};
      }
    }
    return {loss, true};
  }

 private:
  Index first_;
  Matrix jacobian_;
};

}  // namespace

std::unique_ptr<Optimiser> make_least_squares(Index first) { return std::make_unique<LeastSquares>(first); }

}  // namespace pdetrial::neural
