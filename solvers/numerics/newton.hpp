#pragma once

#include <cstdint>
#include <functional>

#include "solvers/monitor.hpp"
#include "solvers/numerics/discrete_system.hpp"
#include "solvers/numerics/sparse_solver.hpp"

namespace pdetrial::numerics {

/// Damped Newton's method with the exact Jacobian, whose factors it keeps for as long as they contract well.
/// Progress is judged by the size of the corrections, which no scaling of the equations changes.
class Newton {
 public:
  enum class Result : std::uint8_t { converged, stalled, singular };

  /// The state that a vector of degrees of freedom stands for. Its U' grows by `rate` for each unit of U.
  using StateOf = std::function<State(const Vector&)>;

  /// `scale` is the typical size of each of the first degrees of freedom, which decide convergence. `switches` says
  /// that the equations have pieces between which the unknowns choose, as those of an obstacle do.
  Newton(DiscreteSystem& system, SparseSolver& solver, Vector scale, bool switches, const solvers::Monitor& monitor);

  /// Solves F(state_of(values)) = target from `values`, which it changes only if it converges. Factors are kept from
  /// call to call while `rate` stays the same. Throws RunError when the time is up, and Cancelled when asked to.
  Result solve(const StateOf& state_of, double rate, const Vector& target, Vector& values, double tolerance);

  [[nodiscard]] bool is_linear() const { return system_.is_linear(); }
  [[nodiscard]] long steps() const { return steps_; }
  /// The relative size of the last correction, which is what rounding leaves.
  [[nodiscard]] double last_correction() const { return last_correction_; }

 private:
  /// How the solver's factors stand to the Jacobian at the present iterate.
  enum class Factors : std::uint8_t {
    missing,
    stale,  // of an earlier iterate or time
    current,
    decisive,  // of a fixed Jacobian, and one solve with them has been seen to meet the tolerance
  };

  /// One call of `solve`.
  struct Iteration {
    const StateOf& state_of;
    const Vector& target;
    double tolerance;
    Vector values;
    /// The full step from `values`.
    Vector correction{};
    int step = 0;
    double first_size = 0;
    /// Those that were taken though they did not contract.
    int full_steps = 0;
  };

  /// A share of the correction, and the correction that would follow it.
  struct Trial {
    double damping;
    Vector next;
    /// The size of `next` over that of the correction.
    double contraction;

    [[nodiscard]] bool contracts() const { return contraction <= 1 - damping / 4; }
  };

  [[nodiscard]] double size_of(const Vector& values) const;
  [[nodiscard]] Vector correction_at(const Iteration& iteration, const Vector& values);
  [[nodiscard]] Trial try_step(const Iteration& iteration, double damping);
  /// Makes sure of factors and a correction. False where the Jacobian is singular.
  bool prepare_step(Iteration& iteration);
  /// Notes the size of the correction, and says whether the iterate is within the tolerance once it is applied.
  bool is_last_correction(const Iteration& iteration);
  /// Whether a correction of this size that fails to contract is only rounding.
  [[nodiscard]] bool is_at_rounding(const Iteration& iteration) const;
  /// Whether the correction has outgrown both the first one and the unknowns' scale. Shorter strides then get there
  /// sooner.
  bool has_strayed(Iteration& iteration) const;
  /// Applies a trial that contracts, and decides whether the factors are worth keeping.
  void accept(Trial trial, Iteration& iteration);

  DiscreteSystem& system_;
  const solvers::Monitor& monitor_;
  Vector scale_;
  bool switches_;
  SparseSolver& solver_;
  Factors factors_ = Factors::missing;
  double rate_ = 0;
  long steps_ = 0;
  double last_correction_ = 0;
};

/// Solves a steady system from `values`, by continuation in its data where Newton's method alone stalls.
/// Throws RunError where that fails too.
void solve_steady(DiscreteSystem& system, Newton& newton, Vector& values);

/// Throws the RunError that explains a result other than `converged`.
void require_converged(Newton::Result result, const std::string& when);

}  // namespace pdetrial::numerics
