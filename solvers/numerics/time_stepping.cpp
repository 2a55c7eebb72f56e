#include "solvers/numerics/time_stepping.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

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

}  // namespace

void step_through_time(Newton& newton, State& state, Levels& levels, solvers::Monitor& monitor) {
  constexpr double tolerance = 1e-11;
  const Tableau tableau = tableau_of_order(levels.order);
  const Index steps = std::ssize(levels.times) - 1;
  const double step = (levels.times.back() - levels.times.front()) / static_cast<double>(steps);
  const double rate = 1 / (step * tableau[0][0]);
  const Vector zero = Vector::Zero(state.rates[0].size());
  levels.values.col(0) = state.rates[0].head(levels.values.rows());
  for (Index level = 0; level < steps; ++level) {
    std::vector<State> stages;
    for (const std::vector<double>& row : tableau) {
      // Each stage is a backward Euler step from values that the earlier stages give.
      std::array<Vector, 2> from{state.rates[0], state.rates[1]};
      for (std::size_t earlier = 0; earlier < stages.size(); ++earlier) {
        for (const int k : {0, 1}) from[k] += step * row[earlier] * stages[earlier].rates[k + 1];
      }
      const double time = levels.times[level] + step * std::reduce(row.begin(), row.end());
      const auto state_of = [&](const Vector& values) {
        const Vector velocity = rate * (values - from[0]);
        return State{time, {values, velocity, rate * (velocity - from[1])}};
      };
      Vector values = stages.empty() ? state.rates[0] : stages.back().rates[0];
      if (const auto result = newton.solve(state_of, rate, zero, values, tolerance);
          result != Newton::Result::converged) {
        require_converged(result, fmt::format("at t = {:.4g} (more time_steps may help)", time));
      }
      stages.push_back(state_of(values));
    }
    state = stages.back();
    levels.values.col(level + 1) = state.rates[0].head(levels.values.rows());
    monitor.progress(static_cast<double>(level) / static_cast<double>(steps));
  }
}

}  // namespace pdetrial::numerics
