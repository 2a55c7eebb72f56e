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

  /// `scale` is the typical size of each of the first degrees of freedom, which decide convergence.
  Newton(DiscreteSystem& system, SparseSolver& solver, Vector scale, const solvers::Monitor& monitor);

  /// Solves F(state_of(values)) = target from `values`, which it changes only if it converges. Factors are kept from
  /// call to call while `rate` stays the same. Throws RunError when the time is up.
  Result solve(const StateOf& state_of, double rate, const Vector& target, Vector& values, double tolerance);

  [[nodiscard]] bool is_linear() const { return system_.is_linear(); }
  [[nodiscard]] long steps() const { return steps_; }
  /// The relative size of the last correction, which is what rounding leaves.
  [[nodiscard]] double last_correction() const { return last_correction_; }

 private:
  [[nodiscard]] double size_of(const Vector& values) const;

  DiscreteSystem& system_;
  const solvers::Monitor& monitor_;
  Vector scale_;
  SparseSolver& solver_;
  bool factorised_ = false;
  double rate_ = 0;
  /// Whether one solve with the present factors is known to meet the tolerance.
  bool one_solve_suffices_ = false;
  long steps_ = 0;
  double last_correction_ = 0;
};

/// Solves a steady system from `values`, by continuation in its data where Newton's method alone stalls.
/// Throws RunError where that fails too.
void solve_steady(DiscreteSystem& system, Newton& newton, Vector& values);

/// Throws the RunError that explains a result other than `converged`.
void require_converged(Newton::Result result, const std::string& when);

}  // namespace pdetrial::numerics
