#include "solvers/spectral/fourier.hpp"

#include <array>

#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/refinement.hpp"
#include "solvers/spectral/march.hpp"

namespace pdetrial::spectral {
namespace {

/// Along each axis, to see all the data.
double needed_points(const problems::Problem& problem) {
  return numerics::nodes_needed(problem, {.pieces = 1, .follows_features = false}).in_space / 3;
}

}  // namespace

bool suits_waves(const problems::Problem& problem, std::optional<double> grid) {
  if (!as_semilinear(problem)) return false;
  return needed_points(problem) <= grid.value_or(std::array{1e5, 1e3, 100.0}.at(problem.domain.space_dimension() - 1));
}

bool resolves_with_waves(const problems::Problem& problem) {
  return suits_waves(problem) && (space_order(problem) != 1 || is_linear(problem));
}

solvers::Outcome solve_by_waves(const solvers::Task& task, solvers::Monitor& monitor) {
  const problems::Problem& problem = task.problem;
  const Semilinear form = *as_semilinear(problem);
  const std::vector<numerics::Stop> stops = numerics::stops_of(problem);
  const double points = std::max({needed_points(problem), task.options.find("grid").value_or(0), 16.0});
  InitialAmplitudes initial(problem, form, static_cast<int>(points));
  problems::Problem equations_alone = problem;
  equations_alone.conditions.clear();
  const auto least_wave = static_cast<int>(needed_points(equations_alone) / 2);
  const double tolerance = task.options.find("tolerance").value_or(1e-12);
  numerics::Search search(problem, tolerance);
  if (!task.options.has("tolerance")) {
    const numerics::Resolution resolution = numerics::resolution_in(task.options);
    const MarchPlan plan{
        {tolerance, search.sizes()}, tolerance, least_wave, (resolution.grid - 1) / 2, resolution.time_steps};
    return march(problem, form, initial, stops, plan, monitor);
  }
  return refine_tolerance(search, [&](double local_tolerance, const numerics::Resolution& resolution) {
    const MarchPlan plan{
        {local_tolerance, resolution.control.sizes}, std::max(local_tolerance, tolerance / 10), least_wave};
    return march(problem, form, initial, stops, plan, monitor);
  });
}

}  // namespace pdetrial::spectral
