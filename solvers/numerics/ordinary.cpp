#include "solvers/numerics/ordinary.hpp"

#include <nlohmann/json.hpp>

#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/collocation.hpp"
#include "solvers/numerics/refinement.hpp"

namespace pdetrial::numerics {
namespace {

/// One node, on no axis.
std::shared_ptr<const Grid> single_node(int unknowns) { return std::make_shared<Grid>(Grid::Lines(), unknowns, 2); }

solvers::Outcome solve_at(const Resolution& resolution, const solvers::Problem& problem, solvers::Monitor& monitor) {
  const auto node = single_node(problem.unknown_count());
  const Spacing spacing(problem, 2);
  Discretisation result{
      .space = node, .blocks = {}, .holds_condition = std::vector<bool>(node->size()), .time_order = 4};
  for (int unknown = 0; const int governing : governing_equations(problem))
    result.blocks.push_back(
        stencil_block(*node, expand(problem.equations[governing]), 0, equation_rows(*node, result, unknown++)));
  return solve_classical(problem, resolution, std::move(result), ThinLoads(spacing, {}, 1), monitor);
}

}  // namespace

void complete_ordinary(solvers::Options& options) {
  if (!options.has("grid") && !options.has("time_steps")) options.suggest("tolerance", 1e-6);
  if (options.has("grid")) options.suggest("time_steps", options.number("grid") - 1);
}

solvers::Outcome solve_ordinary(const solvers::Task& task, solvers::Monitor& monitor) {
  if (!task.options.has("tolerance"))
    return solve_at({.grid = 2, .time_steps = task.options.whole("time_steps")}, task.problem, monitor);
  Search search(task.problem, task.options.number("tolerance"));
  return refine_tolerance(search, [&](double step_tolerance, Resolution resolution) {
    resolution.grid = 2;
    resolution.control.tolerance = step_tolerance;
    return solve_at(resolution, task.problem, monitor);
  });
}

std::shared_ptr<const solvers::Solution> load_ordinary(const solvers::Json& saved) {
  return std::make_shared<NodalSolution>(single_node(saved.at("space").at("unknowns")), saved);
}

}  // namespace pdetrial::numerics
