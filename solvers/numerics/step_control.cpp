#include "solvers/numerics/step_control.hpp"

#include "core/status.hpp"
#include "solvers/numerics/finest_scales.hpp"

namespace pdetrial::numerics {

std::vector<Stop> stops_of(const problems::Problem& problem) {
  constexpr double levels_in_a_step = 6;
  constexpr double most_even_stops = 1e4;
  const double needed = nodes_needed(problem, {.pieces = 1}).in_time;
  const double even_stops = std::isfinite(needed) ? std::clamp(needed / levels_in_a_step, 1.0, most_even_stops) : 1;
  const auto [line, joints] = Spacing(problem, 2).time_levels(static_cast<int>(even_stops), 1);
  std::vector<Stop> stops;
  for (int level = 1; level < std::ssize(line.positions); ++level)
    stops.push_back({line.positions[level], std::ranges::binary_search(joints, level)});
  return stops;
}

void require_time(const solvers::Monitor& monitor) {
  monitor.stop_if_cancelled();
  if (monitor.time_spent() >= 1) throw RunError(Status::timeout, "max_seconds ran out before the solve was done");
}

}  // namespace pdetrial::numerics
