#include "fdm/fdm.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "fdm/balance.hpp"
#include "fdm/fast_transform.hpp"
#include "fdm/uniform_line.hpp"
#include "fdm/upwind.hpp"
#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/classical_method.hpp"
#include "solvers/numerics/collocation.hpp"
#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/refinement.hpp"

namespace pdetrial::fdm {
namespace {

using numerics::Contribution;
using numerics::Discretisation;
using numerics::Grid;
using numerics::has_shocks;
using problems::Domain;
using solvers::unsupported;

/// One unknown's equation on a grid. Fluxes are taken in the middles of cells and differenced, which keeps them
/// continuous across a jump. A node on a side that gives the flux balances it over its half of a cell.
class Equation {
 public:
  Equation(const Problem& problem, const Grid& grid, int unknown, int order)
      : problem_(problem), grid_(grid), unknown_(unknown), order_(order), balance_(balance_of(problem, unknown)) {
    for (int side = 0; side < 2 * grid.dimension(); ++side) {
      const problems::Plane& plane = *problem.domain.sides[side].plane();
      const bool can_close = !problem.domain.is_periodic(side) && line(plane.axis).closure(plane.upper, order);
      through_sides_.push_back(can_close ? fluxes_through(problem, unknown, balance_, side) : std::nullopt);
    }
  }

  [[nodiscard]] bool is_balanced_on(int side) const { return through_sides_[side].has_value(); }

  void add_to(Discretisation& result, const numerics::ThinLoads& loads) const {
    const Upwinding upwinding(problem_, grid_, unknown_, order_);
    const std::vector<Contribution> rows = equation_rows(grid_, result, unknown_);
    add_at_nodes(balance_.rest + upwinding.for_rest(balance_.rest), problems::Region::inside, order_, rows, loads,
                 result);
    const auto middles_block = [&](const Term& term) {
      return stencil_block(grid_, term.flux + upwinding.for_flux(term), order_, at_middles(term, rows));
    };
    for (auto& block : map_in_parallel(balance_.terms, middles_block)) result.blocks.push_back(block.get());
    for (int side = 0; side < 2 * grid_.dimension(); ++side) {
      for (std::size_t i = 0; i < balance_.terms.size() && is_balanced_on(side); ++i) {
        if (balance_.terms[i].axis == problem_.domain.sides[side].plane()->axis)
          add_at_nodes((*through_sides_[side])[i], side, order_, on_side(balance_.terms[i], side, rows), loads, result);
      }
    }
  }

 private:
  using Term = DivergenceForm::Term;

  [[nodiscard]] const UniformLine& line(int axis) const { return dynamic_cast<const UniformLine&>(grid_.line(axis)); }

  [[nodiscard]] std::vector<Contribution> at_middles(const Term& term, const std::vector<Contribution>& rows) const {
    const UniformLine& along = line(term.axis);
    std::vector<Stencil> stencils;
    stencils.reserve(along.nodes());
    for (int node = 0; node < along.nodes(); ++node) stencils.push_back(along.staggered(node, order_));
    for (const bool upper : {false, true}) {
      if (is_balanced_on(problem_.domain.side_at(term.axis, upper)))
        stencils[upper ? along.cells() : 0] = along.closure(upper, order_)->middles;
    }
    const Vector factors = evaluate(term.factor, grid_.nodes(unknown_));
    std::vector<Contribution> middles;
    middles.reserve(rows.size() * order_);
    for (const Contribution& row : rows) {
      const Stencil& stencil = stencils[row.place[term.axis] / 2];
      for (int k = 0; k < std::ssize(stencil.weights); ++k) {
        Contribution& middle = middles.emplace_back(row);
        middle.place[term.axis] = 2 * along.wrapped(stencil.first + k) + 1;
        middle.weight = stencil.weights[k] * factors[row.row - grid_.first_dof(unknown_)];
      }
    }
    return middles;
  }

  [[nodiscard]] std::vector<Contribution> on_side(const Term& term, int side, std::vector<Contribution> rows) const {
    const bool upper = problem_.domain.sides[side].plane()->upper;
    const int end = upper ? 2 * line(term.axis).cells() : 0;
    std::erase_if(rows, [&](const Contribution& row) { return row.place[term.axis] != end; });
    const double weight = line(term.axis).closure(upper, order_)->at_end;
    const Vector factors = evaluate(term.factor, grid_.nodes(unknown_));
    for (Contribution& row : rows) row.weight = weight * factors[row.row - grid_.first_dof(unknown_)];
    return rows;
  }

  const Problem& problem_;
  const Grid& grid_;
  int unknown_;
  int order_;
  DivergenceForm balance_;
  /// By side: each term's flux through it, where its nodes hold the balance.
  std::vector<std::optional<std::vector<Expr>>> through_sides_;
};

solvers::Outcome solve_at(const numerics::Resolution& resolution, const Problem& problem, int order,
                          const std::optional<numerics::Grading>& grading, solvers::Monitor& monitor) {
  const numerics::Spacing spacing(problem, resolution.grid, grading);
  Grid::Lines lines;
  for (int axis = 0; axis < problem.domain.space_dimension(); ++axis)
    lines.push_back(
        std::make_shared<UniformLine>(spacing.line(axis, order + 1), problem.domain.axes[axis].periodic, order));
  const auto grid = std::make_shared<Grid>(std::move(lines), problem.unknown_count(), order);
  const numerics::ThinLoads loads(spacing, positions_of(*grid), 1);
  if (auto outcome = order == 2 ? solve_by_transforms(problem, grid, loads, monitor) : std::nullopt) return *outcome;

  std::vector<Equation> equations;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
    equations.emplace_back(problem, *grid, unknown, order);
  // One order more than inside keeps the one-sided stencils' large constants out of the error.
  Discretisation result = collocate_conditions(
      problem, grid, order + 1, loads, [&](int side, int unknown) { return equations[unknown].is_balanced_on(side); });
  result.time_order = order;
  result.space_order = order;
  for (const Equation& equation : equations) equation.add_to(result, loads);
  return numerics::solve_classical(problem, resolution, std::move(result), loads, monitor);
}

solvers::Outcome solve_to(double tolerance, const Problem& problem, int order, solvers::Monitor& monitor) {
  constexpr int pieces = 2;
  constexpr int first_cells = 12;
  const int dimension = problem.domain.space_dimension();
  numerics::Search search(problem, tolerance);
  const double most_factorised = numerics::most_unknowns(problem.domain);
  const numerics::FirstGrid first = numerics::first_grid_for(
      problem, pieces, std::pow(most_factorised / problem.unknown_count(), 1.0 / dimension) / 4);
  double nodes = problem.unknown_count();
  const numerics::Spacing spacing(problem, first_cells + 1, first.grading);
  for (int axis = 0; axis < dimension; ++axis) nodes *= static_cast<double>(spacing.line(axis).positions.size() - 1);
  const bool has_multigrid =
      !problem.domain.has_time() && problem.unknown_count() == 1 && space_order(problem) == 2 && !first.grading;
  const double most_nodes = has_multigrid && dimension > 1 ? 2.2e6 : most_factorised;
  double last = first_cells * std::pow(most_nodes / nodes, 1.0 / dimension);
  // A shock's steps keep pace with its cells, whatever a controller would make of it.
  const bool keeps_pace = has_shocks(problem);
  if (keeps_pace) last = std::min(last, first_cells * std::pow(1e7 / (nodes * first_cells), 1.0 / (dimension + 1)));

  const auto solve = [&](double cells, numerics::Resolution resolution) {
    resolution.grid = static_cast<int>(cells) + 1;
    if (keeps_pace)
      resolution.time_steps =
          pieces * static_cast<int>(std::ceil(numerics::even_steps_for(problem, resolution.grid) / pieces));
    return numerics::described(solve_at(resolution, problem, order, first.grading, monitor),
                               fmt::format("{}grid {}", first.grading ? "graded " : "", resolution.grid));
  };
  return refine(search, {.solve = solve,
                         .first = first_cells,
                         .last = last,
                         .unit = pieces,
                         .needed = first.needed_nodes,
                         .order = static_cast<double>(order),
                         .growth = dimension == 3 ? 1.5 : 2});
}

class FiniteDifferences final : public solvers::Method {
 public:
  explicit FiniteDifferences(std::optional<numerics::Grading> grading) : grading_(grading) {}

  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.push_back(solvers::Option::whole(
        "order", {}, 2, 4, "of accuracy, 2 or 4; by default 2, and with a tolerance 4 where that applies"));
    return {.name = "fdm",
            .summary = "Finite differences on boxes, implicit in time",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    const bool allows_order_4 = std::ranges::none_of(problem.equations, problems::differentiates_a_jump);
    options.suggest("order", options.has("tolerance") && allows_order_4 && !has_shocks(problem) ? 4.0 : 2.0);
    if (options.whole("order") == 3) throw InputError("order must be 2 or 4, not 3");
    numerics::complete_classical(problem, options, 1);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    const Domain& domain = problem.domain;
    numerics::require_collocation_support(problem);
    const int order = options.whole("order");
    const int least = space_order(problem) + (order == 2 ? 1 : order);
    if (options.find("grid").value_or(least) < least)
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
    const int order = task.options.whole("order");
    if (const auto tolerance = task.options.find("tolerance"))
      return solve_to(*tolerance, task.problem, order, monitor);
    const auto solve = [&](const numerics::Resolution& resolution) {
      return solve_at(resolution, task.problem, order, grading_, monitor);
    };
    const numerics::Resolution resolution = numerics::resolution_in(task.options);
    return grading_ ? solve(resolution) : numerics::solve_from_coarser_grids(task.problem, resolution, 1, solve);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(Grid::load(saved.at("space"), UniformLine::load), saved);
  }

 private:
  std::optional<numerics::Grading> grading_;
};

}  // namespace

std::unique_ptr<solvers::Method> make_method(std::optional<numerics::Grading> grading) {
  return numerics::as_classical_method(std::make_unique<FiniteDifferences>(grading));
}

}  // namespace pdetrial::fdm
