#include <algorithm>
#include <cmath>

#include "solvers/neural/optimisers/optimiser.hpp"
#include "solvers/numerics/dense.hpp"

namespace pdetrial::neural {
namespace {

/// Damping, relative to the largest diagonal entry of the normal matrix.
constexpr double first_damping = 1e-2;
constexpr double least_damping = 1e-17;
constexpr double greatest_damping = 1e6;
/// The longest that twice the acceleration may be, beside the velocity (Transtrum and Sethna, 2012).
constexpr double greatest_bend = 0.75;

class GaussNewton final : public Optimiser {
 public:
  Step step(Objective& objective, Vector& weights, double /*progress*/) override {
    const Vector residuals = objective.residuals_and_jacobian(weights, jacobian_);
    const double loss = residuals.squaredNorm();
    if (!std::isfinite(loss)) return {loss};
    in_weight_space_ = jacobian_.rows() <= jacobian_.cols();
    numerics::gram(jacobian_, !in_weight_space_, gram_);
    const double largest = gram_.diagonal().maxCoeff();
    if (damping_ == 0) damping_ = first_damping * largest;
    for (double growth = 2; damping_ < greatest_damping * largest; damping_ *= growth, growth *= 1.5) {
      if (!cholesky_.factorise(gram_, damping_)) continue;
      const Vector velocity = damped_solution(residuals);
      // The residuals' second derivative along the step, by a difference, bends the step along the valley.
      constexpr double probe = 0.1;
      const Vector bend = 2 / probe *
                          ((objective.residuals(weights + probe * velocity) - residuals) / probe -
                           numerics::times(jacobian_, true, velocity));
      const Vector acceleration = damped_solution(bend);
      if (!(2 * acceleration.norm() <= greatest_bend * velocity.norm())) continue;
      const Vector candidate = weights + velocity + acceleration / 2;
      if (const double lower = objective.value(candidate); lower < loss) {
        weights = candidate;
        damping_ = std::max(damping_ / 3, least_damping * largest);
        return {lower};
      }
    }
    damping_ = 0;
    return {loss, true};
  }

 private:
  /// The step that minimises |target + J step|² + damping |step|², in whichever space is smaller.
  [[nodiscard]] Vector damped_solution(const Vector& target) const {
    if (in_weight_space_) return -cholesky_.solve(numerics::times(jacobian_, false, target));
    return -numerics::times(jacobian_, false, cholesky_.solve(target));
  }

  /// Transposed: a row for each weight.
  Matrix jacobian_;
  Matrix gram_;
  numerics::Cholesky cholesky_;
  bool in_weight_space_ = true;
  double damping_ = 0;
};

}  // namespace

std::unique_ptr<Optimiser> make_gauss_newton() { return std::make_unique<GaussNewton>(); }

}  // namespace pdetrial::neural
