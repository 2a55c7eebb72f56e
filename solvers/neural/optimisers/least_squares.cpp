#include <cmath>

#include "solvers/neural/optimisers/optimiser.hpp"
#include "solvers/numerics/dense.hpp"

namespace pdetrial::neural {
namespace {

class LeastSquares final : public Optimiser {
 public:
  explicit LeastSquares(Index first) : first_(first) {}

  Step step(Objective& objective, Vector& weights, double /*progress*/) override {
    constexpr int usual_halvings = 10;
    const Vector residuals = objective.residuals_and_jacobian(weights, jacobian_);
    const double loss = residuals.squaredNorm();
    const Index count = weights.size() - first_;
    const Vector change = numerics::least_squares(jacobian_.bottomRows(count).transpose(), -residuals);
    for (int halvings = 0; halvings < 40; ++halvings) {
      const double share = std::ldexp(1, -halvings);
      Vector candidate = weights;
      candidate.tail(count) += share * change;
      const double reached = objective.value(candidate);
      // A step that is shortened this far is leaving a flat start, where a small gain is no sign of the end.
      if (reached < loss) {
        weights = candidate;
        return {reached, halvings < usual_halvings && reached > 0.99 * loss};
      }
      if (halvings + 1 == usual_halvings && reached < 2 * loss) break;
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
