#include <algorithm>
#include <cmath>
#include <deque>

#include "solvers/neural/optimisers/optimiser.hpp"

namespace pdetrial::neural {
namespace {

/// Every test in it is relative. LibTorch's stops storing curvature below a fixed 1e-10, where these losses end up.
class Lbfgs final : public Optimiser {
 public:
  Step step(Objective& objective, Vector& weights, double /*progress*/) override {
    if (gradient_.size() == 0) loss_ = objective.value_and_gradient(weights, gradient_);
    if (search(objective, weights, direction())) return {loss_};
    const bool was_steepest_descent = history_.empty();
    history_.clear();
    return {loss_, was_steepest_descent};
  }

  void forget() override { gradient_.resize(0); }

 private:
  static constexpr std::size_t memory = 50;

  struct Pair {
    Vector step;
    Vector change;
    double curvature;
  };

  /// The two-loop recursion.
  [[nodiscard]] Vector direction() const {
    if (history_.empty()) return -0.1 * gradient_.normalized();
    Vector result = -gradient_;
    std::vector<double> shares(history_.size());
    for (std::size_t i = history_.size(); i-- > 0;) {
      shares[i] = history_[i].step.dot(result) / history_[i].curvature;
      result -= shares[i] * history_[i].change;
    }
    result *= history_.back().curvature / history_.back().change.squaredNorm();
    for (std::size_t i = 0; i < history_.size(); ++i)
      result += (shares[i] - history_[i].change.dot(result) / history_[i].curvature) * history_[i].step;
    return result;
  }

  /// Brackets a step that meets the Wolfe conditions, and takes it.
  bool search(Objective& objective, Vector& weights, const Vector& direction) {
    const double slope = gradient_.dot(direction);
    double too_short = 0;
    double too_long = HUGE_VAL;
    double length = 1;
    Vector gradient;
    for (int attempt = 0; attempt < 25 && slope < 0; ++attempt) {
      const double loss = objective.value_and_gradient(weights + length * direction, gradient);
      if (!(loss <= loss_ + 1e-4 * length * slope)) {
        too_long = length;
      } else if (gradient.dot(direction) < 0.9 * slope) {
        too_short = length;
      } else {
        weights += length * direction;
        if (history_.size() == memory) history_.pop_front();
        history_.push_back({length * direction, gradient - gradient_, length * (gradient.dot(direction) - slope)});
        loss_ = loss;
        gradient_.swap(gradient);
        return true;
      }
      length = std::isfinite(too_long) ? too_short + (too_long - too_short) / 3 : 3 * length;
    }
    return false;
  }

  std::deque<Pair> history_;
  Vector gradient_;
  double loss_ = 0;
};

}  // namespace

std::unique_ptr<Optimiser> make_lbfgs() { return std::make_unique<Lbfgs>(); }

}  // namespace pdetrial::neural
