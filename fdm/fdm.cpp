#include "fdm/fdm.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fdm/fast_transform.hpp"
#include "fdm/uniform_line.hpp"
#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/error.hpp"
#include "problems/parallel.hpp"
#include "solvers/numerics/collocation.hpp"
#include "solvers/numerics/nodal_solution.hpp"

namespace pdetrial::fdm {
namespace {

using numerics::Contribution;
using numerics::Discretisation;
using numerics::Grid;
using problems::Domain;
using problems::Expr;
using problems::Problem;
using solvers::unsupported;

/// Turns central first derivatives into upwind ones of the same order, by just as much as stops a cell from feeling its
/// downstream neighbour. It is zero up to a cell Péclet number of 2.
Expr upwind_correction(const Problem& problem, const Grid& grid, int unknown) {
  const auto convection = numerics::convection_of(problem, unknown);
  Expr correction;
  for (int axis = 0; convection && axis < grid.dimension(); ++axis) {
    const Expr& velocity = convection->velocity[axis];
    const double spacing = problem.domain.axes[axis].length() / grid.line(axis).cells();
    const Expr excess = abs(velocity) - 2 * convection->diffusivity[axis] / spacing;
    const Expr central = Expr::jet(unknown, {axis});
    const Expr change = select(less(0, velocity), biased_jet(grid, unknown, axis, Bias::backward) - central,
                               central - biased_jet(grid, unknown, axis, Bias::forward));
    if (!velocity.is(0)) correction += convection->sign * select(less(0, excess), excess, 0) * change;
  }
  return correction;
}

/// Fluxes are taken in the middles of cells and differenced, which keeps them continuous across a jump.
void add_equation(const Problem& problem, const Grid& grid, int unknown, int order, Discretisation& result) {
  const auto form = numerics::divergence_form(problem.equations[governing_equations(problem)[unknown]], problem.domain);
  const std::vector<Contribution> at_nodes = equation_rows(grid, result, unknown);
  result.blocks.push_back(stencil_block(grid, form.rest + upwind_correction(problem, grid, unknown), order, at_nodes));
  const auto flux_block = [&](const auto& term) {
    const auto& [factor, flux, axis] = term;
    const auto& line = dynamic_cast<const UniformLine&>(grid.line(axis));
    const Vector factors = evaluate(factor, grid.nodes(unknown));
    std::vector<Stencil> stencils;
    stencils.reserve(line.nodes());
    for (int node = 0; node < line.nodes(); ++node) stencils.push_back(line.staggered(node, order));
    std::vector<Contribution> at_middles;
    at_middles.reserve(at_nodes.size() * order);
    for (const Contribution& at_node : at_nodes) {
      const Stencil& stencil = stencils[at_node.place[axis] / 2];
      for (int k = 0; k < std::ssize(stencil.weights); ++k) {
        Contribution& middle = at_middles.emplace_back(at_node);
        middle.place[axis] = 2 * line.wrapped(stencil.first + k) + 1;
        middle.weight = stencil.weights[k] * factors[at_node.row - grid.first_dof(unknown)];
      }
    }
    return stencil_block(grid, flux, order, at_middles);
  };
  for (auto& block : map_in_parallel(form.terms, flux_block)) result.blocks.push_back(block.get());
}

class FiniteDifferences final : public solvers::Method {
 public:
  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.push_back(solvers::Option::whole("order", 2.0, 2, 4, "order of accuracy in space and time, 2 or 4"));
    return {.name = "fdm",
            .summary = "Finite differences on boxes, implicit in time",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    if (options.whole("order") == 3) throw InputError("order must be 2 or 4, not 3");
    numerics::complete_classical(problem, options, 1);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    const Domain& domain = problem.domain;
    numerics::require_collocation_support(problem);
    const int order = options.whole("order");
    const int least = space_order(problem) + (order == 2 ? 1 : order);
    if (options.whole("grid") < least)
      unsupported(fmt::format("stencils of order {} for this equation need a grid of {} or more", order, least));
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
      const Expr& equation = problem.equations[governing_equations(problem)[unknown]];
      for (const auto& term : numerics::divergence_form(equation, domain).terms) {
        if (term.factor.may_jump()) unsupported("a piecewise factor stands outside a diff; divide the equation by it");
      }
      if (order == 4 && differentiates_a_jump(equation)) unsupported("order 4 needs a flux with smooth coefficients");
    }
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    const Problem& problem = task.problem;
    const int order = task.options.whole("order");
    Grid::Lines lines;
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
      lines.push_back(
          std::make_shared<UniformLine>(numerics::grid_line(problem, axis, task.options.whole("grid"), order + 1),
                                        problem.domain.axes[axis].periodic, order));
    }
    const auto grid = std::make_shared<Grid>(std::move(lines), problem.unknown_count(), order);
    if (auto outcome = order == 2 ? solve_by_transforms(problem, grid, monitor) : std::nullopt) return *outcome;
    // One order more than inside keeps the one-sided stencils' large constants out of the error.
    Discretisation result = collocate_conditions(problem, grid, order + 1);
    result.time_order = order;
    result.space_order = order;
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
      add_equation(problem, *grid, unknown, order, result);
    return numerics::solve_classical(task, std::move(result), monitor);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(Grid::load(saved.at("space"), UniformLine::load), saved);
  }
};

}  // namespace

std::unique_ptr<solvers::Method> make_method() { return std::make_unique<FiniteDifferences>(); }

}  // namespace pdetrial::fdm
