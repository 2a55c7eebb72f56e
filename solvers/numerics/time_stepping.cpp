#include "solvers/numerics/time_stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

#include "solvers/numerics/step_control.hpp"

namespace pdetrial::numerics {
namespace {

using Tableau = std::vector<std::vector<double>>;

Tableau tableau_of_order(int order) {
  constexpr double gamma = 1 - std::numbers::sqrt2 / 2;
  if (order == 2) return {{gamma}, {1 - gamma, gamma}};  // Alexander, 1977
  return {{1.0 / 4},                                     // Hairer and Wanner's SDIRK4
          {1.0 / 2, 1.0 / 4},
          {17.0 / 50, -1.0 / 25, 1.0 / 4},
          {371.0 / 1360, -137.0 / 2720, 15.0 / 544, 1.0 / 4},
          {25.0 / 24, -49.0 / 48, 125.0 / 16, -85.0 / 12, 1.0 / 4}};
}

class Stepper {
 public:
  Stepper(Newton& newton, int order) : newton_(newton), tableau_(tableau_of_order(order)) {}

  /// From `state.time` to `end`, which is `step` later but for rounding.
  void advance(State& state, double step, double end, int halvings = 0) {
    constexpr int most_halvings = 8;
    const Newton::Result result = try_step(state, step, end);
    if (result == Newton::Result::converged) return;
    if (newton_.is_linear() || halvings == most_halvings)
      require_converged(result, fmt::format("at t = {:.4g}{}", end, halvings > 0 ? ", however short the step" : ""));
    advance(state, step / 2, end - step / 2, halvings + 1);
    advance(state, step / 2, end, halvings + 1);
  }

 private:
  Newton::Result try_step(State& state, double step, double end) {
    constexpr double tolerance = 1e-11;
    const double rate = 1 / (step * tableau_[0][0]);
    const Vector zero = Vector::Zero(state.rates[0].size());
    std::vector<State> stages;
    for (const std::vector<double>& row : tableau_) {
      // Each stage is a backward Euler step from values that the earlier stages give.
      std::array<Vector, 2> from{state.rates[0], state.rates[1]};
      for (std::size_t earlier = 0; earlier < stages.size(); ++earlier) {
        for (const int k : {0, 1}) from[k] += step * row[earlier] * stages[earlier].rates[k + 1];
      }
      const double time =
          &row == &tableau_.back() ? just_before(end, step) : state.time + step * std::reduce(row.begin(), row.end());
      const auto state_of = [&](const Vector& values) {
        const Vector velocity = rate * (values - from[0]);
        return State{time, {values, velocity, rate * (velocity - from[1])}};
      };
      Vector values = stages.empty() ? state.rates[0] : stages.back().rates[0];
      const Newton::Result result = newton_.solve(state_of, rate, zero, values, tolerance);
      if (result != Newton::Result::converged) return result;
      stages.push_back(state_of(values));
    }
    state = std::move(stages.back());
    state.time = end;
    return Newton::Result::converged;
  }

  Newton& newton_;
  Tableau tableau_;
};

}  // namespace

void step_through_time(Newton& newton, State& state, const Spacing::TimeLevels& plan, int order, Index stored,
                       LevelStore& levels, solvers::Monitor& monitor) {
  const std::vector<double>& times = plan.line.positions;
  const double rounding = 8 * std::numeric_limits<double>::epsilon();
  Stepper stepper(newton, order);
  state.time = times[0];
  levels.add(state.time, state.rates[0].head(stored));
  double step = 0;
  for (Index level = 1; level < std::ssize(times); ++level) {
    // Steps that differ only by rounding share their factors.
    const double length = times[level] - times[level - 1];
    if (std::abs(length - step) > rounding * std::max(std::abs(times[0]), std::abs(times[level]))) step = length;
    stepper.advance(state, step, times[level]);
    levels.add(state.time, state.rates[0].head(stored));
    if (std::ranges::binary_search(plan.joints, level)) levels.add_joint();
    monitor.progress(static_cast<double>(level) / static_cast<double>(times.size()));
  }
}

}  // namespace pdetrial::numerics
