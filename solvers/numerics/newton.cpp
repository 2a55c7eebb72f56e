#include "solvers/numerics/newton.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/method.hpp"
#include "solvers/numerics/krylov.hpp"
#include "solvers/numerics/step_control.hpp"

namespace pdetrial::numerics {
namespace {

constexpr int max_steps = 60;
constexpr int most_full_steps = 12;
constexpr double least_damping = 1.0 / 16;
/// Factors are kept while each correction is at most this share of the one before.
constexpr double good_contraction = 0.1;
/// Corrections that stop shrinking below this relative size are rounding noise; above it, Newton has stalled.
constexpr double largest_noise = 1e-6;
/// Within this factor of the tolerance, new factors would gain nothing.
constexpr double near_tolerance = 1e3;
/// Of a correction over the first one.
constexpr double most_growth = 10;
constexpr double iterative_tolerance = 1e-10;
/// An iterate smaller than this share of its scale is measured as if it were this large.
constexpr double least_size = 1e-3;

}  // namespace

Newton::Newton(DiscreteSystem& system, SparseSolver& solver, Vector scale, bool switches,
               const solvers::Monitor& monitor)
    : system_(system), monitor_(monitor), scale_(std::move(scale)), switches_(switches), solver_(solver) {}

double Newton::size_of(const Vector& values) const {
  return values.head(scale_.size()).cwiseQuotient(scale_).norm() / std::sqrt(scale_.size());
}

Vector Newton::correction_at(const Iteration& iteration, const Vector& values) {
  const Corrector by_factors = [&](const Vector& at) {
    return solver_.solve(iteration.target - system_.residual(iteration.state_of(at)));
  };
  if (!system_.approximates_jacobian()) return by_factors(values);
  require_time(monitor_);
  return true_correction(by_factors, values, solver_.scale(), system_.is_linear());
}

Newton::Trial Newton::try_step(const Iteration& iteration, double damping) {
  Vector next = correction_at(iteration, iteration.values + damping * iteration.correction);
  const double contraction = size_of(next) / size_of(iteration.correction);
  return {damping, std::move(next), contraction};
}

bool Newton::prepare_step(Iteration& iteration) {
  require_time(monitor_);
  if (factors_ == Factors::missing) {
    if (!solver_.factorise(system_.jacobian(iteration.state_of(iteration.values), rate_))) return false;
    monitor_.stop_if_cancelled();
    factors_ = Factors::current;
    iteration.correction.resize(0);
  }
  if (iteration.correction.size() == 0) iteration.correction = correction_at(iteration, iteration.values);
  return !solver_.has_failed();
}

bool Newton::is_last_correction(const Iteration& iteration) {
  const double before = last_correction_;
  const double size = size_of(iteration.correction);
  last_correction_ = size / std::max(size_of(iteration.values + iteration.correction), least_size);
  if (factors_ == Factors::decisive) return std::isfinite(size);
  const bool is_iterative = solver_.is_iterative() || system_.approximates_jacobian();
  if (system_.is_linear() && solver_.is_iterative() && iteration.step > 0) {
    // The next correction would be as much smaller again, so no cycles are spent on it.
    const double predicted = last_correction_ * last_correction_ / before;
    if (predicted <= iterative_tolerance) {
      last_correction_ = predicted;
      return true;
    }
  }
  if (!(last_correction_ <= iteration.tolerance)) return false;
  if (system_.has_fixed_jacobian() && iteration.step == 1 && !is_iterative) factors_ = Factors::decisive;
  return true;
}

bool Newton::is_at_rounding(const Iteration& iteration) const {
  // Stale or approximate factors fail to contract well above rounding.
  const bool is_in_doubt = factors_ == Factors::stale || system_.approximates_jacobian();
  return last_correction_ <= (is_in_doubt ? near_tolerance * iteration.tolerance : largest_noise);
}

bool Newton::has_strayed(Iteration& iteration) const {
  const double size = size_of(iteration.correction);
  if (iteration.step == 0) iteration.first_size = size;
  return !switches_ && factors_ == Factors::current && size > most_growth * iteration.first_size && size > 1;
}

void Newton::accept(Trial trial, Iteration& iteration) {
  iteration.values += trial.damping * iteration.correction;
  iteration.correction = std::move(trial.next);
  if (system_.is_linear() && factors_ != Factors::stale) return;
  const bool is_slow = trial.contraction > good_contraction && last_correction_ > near_tolerance * iteration.tolerance;
  const double steps_left = std::log(iteration.tolerance / last_correction_) / std::log(trial.contraction);
  const bool is_cheaper_to_go_on = trial.contraction < 0.5 && steps_left < solver_.solves_for_new_factors();
  factors_ = is_slow && !is_cheaper_to_go_on ? Factors::missing : Factors::stale;
}

Newton::Result Newton::solve(const StateOf& state_of, double rate, const Vector& target, Vector& values,
                             double tolerance) {
  if (std::exchange(rate_, rate) != rate) factors_ = Factors::missing;
  if (factors_ == Factors::current && !system_.has_fixed_jacobian()) factors_ = Factors::stale;
  for (Iteration iteration{state_of, target, tolerance, values}; iteration.step < max_steps; ++iteration.step) {
    if (!prepare_step(iteration)) return Result::singular;
    ++steps_;
    if (is_last_correction(iteration)) {
      values = iteration.values + iteration.correction;
      return Result::converged;
    }
    if (has_strayed(iteration)) break;
    Trial trial = try_step(iteration, 1);
    if (trial.contracts()) {
      accept(std::move(trial), iteration);
    } else if (factors_ != Factors::stale && system_.is_linear() && solver_.is_iterative()) {
      solver_.stop_iterating();
      factors_ = Factors::missing;
    } else if (is_at_rounding(iteration)) {
      values = iteration.values;
      return Result::converged;
    } else if (factors_ == Factors::stale) {
      factors_ = Factors::missing;
    } else {
      while (!trial.contracts() && trial.damping > least_damping) trial = try_step(iteration, trial.damping / 2);
      if (trial.contracts()) {
        accept(std::move(trial), iteration);
      } else if (switches_ && iteration.full_steps++ < most_full_steps) {
        // No short step contracts across a switch, but a full one finds the pieces that hold beyond it.
        iteration.values += iteration.correction;
        factors_ = Factors::missing;
      } else {
        break;
      }
    }
  }
  factors_ = Factors::missing;
  return system_.is_linear() ? Result::singular : Result::stalled;
}

void require_converged(Newton::Result result, const std::string& when) {
  if (result == Newton::Result::converged) return;
  throw solvers::RunError(
      solvers::Status::failed,
      result == Newton::Result::stalled
          ? fmt::format("Newton's method stalled {}; the problem may have no solution, or need a finer grid", when)
          : fmt::format("the linear system {} is singular, too ill-conditioned for double precision, or not finite",
                        when));
}

void solve_steady(DiscreteSystem& system, Newton& newton, Vector& values) {
  constexpr double tolerance = 1e-13;
  constexpr double path_tolerance = 1e-4;
  constexpr double shortest_stride = 1.0 / 1024;
  const auto state_of = [](const Vector& at) { return State{.rates = {at}}; };
  // F(U) = (1 - reached) F(U0) turns the sources and the boundary data on gradually.
  const Vector start = system.is_linear() ? Vector::Zero(values.size()) : system.residual(state_of(values));
  double reached = 0;
  Vector slope = Vector::Zero(values.size());
  for (double stride = 1; reached < 1;) {
    const double goal = std::min(1.0, reached + stride);
    Vector next = values + (goal - reached) * slope;
    const auto result = newton.solve(state_of, 0, (1 - goal) * start, next, goal < 1 ? path_tolerance : tolerance);
    if (result == Newton::Result::converged) {
      slope = (next - values) / (goal - reached);
      values = std::move(next);
      reached = goal;
      stride *= 2;
    } else if (system.is_linear() || stride <= shortest_stride) {
      require_converged(result, reached > 0 ? fmt::format("at {:.1f}% of the data", 100 * reached) : "at the start");
    } else {
      stride = (goal - reached) / 4;
    }
  }
}

}  // namespace pdetrial::numerics
