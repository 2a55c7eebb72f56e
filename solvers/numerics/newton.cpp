#include "solvers/numerics/newton.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/method.hpp"

namespace pdetrial::numerics {
namespace {

constexpr int max_steps = 60;
constexpr double least_damping = 1.0 / 16;
/// Factors are kept while each correction is at most this share of the one before.
constexpr double good_contraction = 0.1;
/// Corrections that stop shrinking below this relative size are rounding noise; above it, Newton has stalled.
constexpr double largest_noise = 1e-6;
constexpr double iterative_tolerance = 1e-10;

}  // namespace

Newton::Newton(DiscreteSystem& system, SparseSolver& solver, Vector scale, const solvers::Monitor& monitor)
    : system_(system), monitor_(monitor), scale_(std::move(scale)), solver_(solver) {}

double Newton::size_of(const Vector& values) const {
  return values.head(scale_.size()).cwiseQuotient(scale_).norm() / std::sqrt(scale_.size());
}

Newton::Result Newton::solve(const StateOf& state_of, double rate, const Vector& target, Vector& values,
                             double tolerance) {
  const auto correction_at = [&](const Vector& at) { return solver_.solve(target - system_.residual(state_of(at))); };
  if (std::exchange(rate_, rate) != rate) factorised_ = one_solve_suffices_ = false;
  Vector current = values;
  Vector correction;
  bool fresh = factorised_ && system_.has_fixed_jacobian();
  for (int step = 0; step < max_steps; ++step) {
    if (monitor_.time_spent() >= 1)
      throw solvers::RunError(solvers::Status::timeout, "max_seconds ran out before the solve was done");
    if (!factorised_) {
      if (!solver_.factorise(system_.jacobian(state_of(current), rate))) return Result::singular;
      factorised_ = fresh = true;
      correction.resize(0);
    }
    if (correction.size() == 0) correction = correction_at(current);
    if (solver_.has_failed()) return Result::singular;
    ++steps_;
    const double size = size_of(correction);
    const double before = std::exchange(last_correction_, size / std::max(size_of(current + correction), 1e-3));
    if (system_.is_linear() && solver_.is_iterative() && step > 0 &&
        last_correction_ * last_correction_ <= iterative_tolerance * before) {
      // The next correction would be as much smaller again, so no cycles are spent on it.
      last_correction_ *= last_correction_ / before;
      values = current + correction;
      return Result::converged;
    }
    if (last_correction_ <= tolerance || (one_solve_suffices_ && std::isfinite(size))) {
      one_solve_suffices_ =
          one_solve_suffices_ || (system_.has_fixed_jacobian() && step == 1 && !solver_.is_iterative());
      values = current + correction;
      return Result::converged;
    }

    double damping = 1;
    Vector next = correction_at(current + correction);
    const auto contracts = [&] { return size_of(next) <= (1 - damping / 4) * size; };
    if (!contracts() && fresh && system_.is_linear() && solver_.is_iterative()) {
      solver_.stop_iterating();
      factorised_ = false;
      continue;
    }
    if (!contracts() && fresh && last_correction_ <= largest_noise) {
      values = current;
      return Result::converged;
    }
    while (!contracts() && fresh && damping > least_damping) {
      damping /= 2;
      next = correction_at(current + damping * correction);
    }
    if (contracts()) {
      current += damping * correction;
    } else if (fresh) {
      break;
    }
    // Near the rounding level new factors would gain nothing.
    const bool spent = size_of(next) > good_contraction * size && last_correction_ > 1e3 * tolerance;
    if (!contracts() && !spent) {
      values = current;
      return Result::converged;
    }
    factorised_ = !spent || (system_.is_linear() && fresh);
    fresh = fresh && system_.is_linear();
    correction = std::move(next);
  }
  factorised_ = false;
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
  for (double stride = 1; reached < 1;) {
    const double goal = std::min(1.0, reached + stride);
    const auto result = newton.solve(state_of, 0, (1 - goal) * start, values, goal < 1 ? path_tolerance : tolerance);
    if (result == Newton::Result::converged) {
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
