#include "solvers/numerics/classical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/geometry/quadrature.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/interpolation.hpp"
#include "solvers/numerics/lu.hpp"
#include "solvers/numerics/radau.hpp"
#include "solvers/numerics/relaxation.hpp"
#include "solvers/numerics/shocks.hpp"
#include "solvers/numerics/structure.hpp"
#include "solvers/numerics/time_stepping.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Scales;
using solvers::unsupported;

constexpr double most_stored_values = 5e8;
/// Degrees of freedom times even steps.
constexpr double most_computed_values = 1e11;

/// A constraint pins a constant that the equations leave free. Their rows are then dependent, but for the error of
/// discretisation; the new degree of freedom `extra` is a uniform source that takes that error up.
void add_constraint(const Problem& problem, const Scales& scales, const problems::Constraint& constraint, int extra,
                    Discretisation& discretisation) {
  const Space& space = *discretisation.space;
  const int unknown = leading_jet(constraint.residual).index();
  const Expr value = Expr::jet(unknown);
  LocalWeights local;
  space.weights_at(constraint.at, unknown, {{}}, local);
  const Basis at_point{.width = static_cast<int>(local.dofs.size()),
                       .dofs = local.dofs,
                       .table_of_site = {0},
                       .tables = {{{}, {local.weights.data(), local.weights.data() + local.weights.size()}}}};
  discretisation.blocks.push_back({.points = constraint.at.transpose(),
                                   .weights = Vector::Ones(1),
                                   .bases = {at_point, picking({extra})},
                                   .trials = {{value, 0}},
                                   .tests = {{constraint.residual, 1, {}}}});

  std::vector<int> rows;
  for (int row = space.first_dof(unknown); row < space.first_dof(unknown + 1); ++row) {
    if (!discretisation.holds_condition[row]) rows.push_back(row);
  }
  const problems::Sampled equation = sampled(problem.domain, problem.equations[governing_equations(problem)[unknown]]);
  discretisation.blocks.push_back(
      {.points = Matrix::Zero(std::ssize(rows), constraint.at.size()),
       .weights = Vector::Constant(std::ssize(rows), discretisation.row_weight * scales.size_of_terms(equation)),
       .bases = {picking(std::vector(rows.size(), extra)), picking(rows)},
       .trials = {{value, 0}},
       .tests = {{value, 1, {}}}});
}

void set_initial_values(const Problem& problem, const Space& space, const ThinLoads& loads, State& state) {
  for (const auto& [jet, value] : initial_values(problem)) {
    const int unknown = jet.index();
    state.rates.at(jet.order()).segment(space.first_dof(unknown), space.count(unknown)) =
        evaluate(problem.domain.space_dimension() > 0 ? loads.averaged(value) : value, space.nodes(unknown));
  }
  if (!state.rates[0].allFinite() || !state.rates[1].allFinite()) {
    throw solvers::RunError(solvers::Status::failed, "an initial condition is not finite at a node of the grid");
  }
}

/// An unknown with no initial condition, such as a pressure, has its first level extrapolated from the next ones.
void extrapolate_first_level(const Problem& problem, const Space& space, int order, Levels& levels) {
  Vector weights(std::min<Index>(order, levels.joints.empty() ? levels.values.cols() - 1 : levels.joints[0]));
  lagrange_weights(std::span(levels.times).subspan(1, weights.size()), levels.times[0], 0,
                   std::span(weights.data(), weights.size()));
  const std::vector<problems::Assignment> given = initial_values(problem);
  for (int unknown = 0; unknown < space.unknowns(); ++unknown) {
    if (std::ranges::any_of(given, [&](const auto& start) { return start.jet.index() == unknown; })) continue;
    auto values = levels.values.middleRows(space.first_dof(unknown), space.count(unknown));
    values.col(0) = values.middleCols(1, weights.size()) * weights;
  }
}

Evolution take_even_steps(const Problem& problem, const Discretisation& discretisation, const Spacing& spacing,
                          int steps, const Vector& scale, Newton& newton, State& state, solvers::Monitor& monitor) {
  constexpr int most_steps_kept_whole = 1000;
  const Space& space = *discretisation.space;
  const int order = discretisation.time_order;
  const Spacing::TimeLevels plan = spacing.time_levels(steps, order + 1);
  LevelStore store(most_stored_values);
  if (steps > most_steps_kept_whole && !spacing.grading()) store.thin_out(1e-13 * scale.head(space.size()));
  step_through_time(newton, state, plan, order, space.size(), store, monitor);
  Levels levels = std::move(store).finish(order);
  extrapolate_first_level(problem, space, order, levels);
  return {std::move(levels), std::ssize(plan.line.positions) - 1, newton.steps()};
}

/// A constant start makes some nonlinear equations degenerate, such as the p-Laplacian. Those get a sloping one and, if
/// that fails too, the equation's stiffness there as a viscosity that fades.
void solve_from_any_start(const Problem& problem, const Space& space, const Dofs& dofs, DiscreteSystem& system,
                          Newton& newton, Vector& values, const solvers::Monitor& monitor) {
  const Vector start = values;
  const auto solves_from = [&](const Vector& first) {
    try {
      solve_steady(system, newton, values = first);
      return true;
    } catch (const solvers::RunError& error) {
      if (error.status() != solvers::Status::failed) throw;
      return false;
    }
  };
  try {
    solve_steady(system, newton, values);
  } catch (const solvers::RunError& error) {
    if (system.is_linear() || values != start || error.status() != solvers::Status::failed) throw;
    Vector sloping = start;
    for (int unknown = 0; unknown < space.unknowns(); ++unknown) {
      for (int axis = 0; axis < problem.domain.dimension(); ++axis) {
        const problems::Axis& range = problem.domain.axes[axis];
        sloping.segment(space.first_dof(unknown), space.count(unknown)).array() +=
            dofs.scale[space.first_dof(unknown)] / 2 * (space.nodes(unknown).col(axis).array() - range.lower) /
            range.length();
      }
    }
    if (solves_from(sloping)) return;
    const std::optional<Vector> relaxed = relax(system, system.jacobian({.rates = {sloping}}, 0), dofs, start, monitor);
    if (!relaxed || !solves_from(*relaxed)) throw;
  }
}

Expr at_the_start(const Expr& e, const Domain& domain) {
  return domain.has_time() ? domain.restricted(e, domain.side_at(domain.time_axis(), false)) : e;
}

bool jumps_off_the_grid(const Spacing& spacing) {
  return std::ranges::count(spacing.features().extended, problems::Detector::Kind::jump, &problems::Extended::kind) > 0;
}

NodeLayout layout_of(const Discretisation& discretisation, const Domain& domain) {
  const Space& space = *discretisation.space;
  NodeLayout layout{.positions = Matrix(space.size(), domain.space_dimension()),
                    .holds_condition = discretisation.holds_condition,
                    .is_aligned = domain.is_box()};
  for (int unknown = 0; unknown < space.unknowns(); ++unknown) {
    layout.positions.middleRows(space.first_dof(unknown), space.count(unknown)) = space.nodes(unknown);
    layout.unknowns.resize(space.first_dof(unknown + 1), unknown);
  }
  return layout;
}

/// In the plane, factors are the cheaper way at any size for a system, and where they serve many time steps.
bool suits_multigrid(const Problem& problem, const Discretisation& discretisation, const Spacing& spacing) {
  const int dimension = problem.domain.space_dimension();
  if (spacing.grading() && dimension < 3) return false;  // its coarse grids are even
  const bool large = dimension == 3
                         ? discretisation.space->size() > (problem.domain.has_time() ? 30'000 : 3000)
                         : dimension == 2 && !problem.domain.has_time() && discretisation.space->size() > 3000;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (space_order(problem, unknown) != 2 || (unknown > 0 && dimension < 3)) return false;
  }
  return large && discretisation.space_order && *discretisation.space_order <= 4 && problem.constraints.empty();
}

solvers::PointCounts count_points(const Discretisation& discretisation, long time_steps) {
  const long nodes = discretisation.space->count(0);
  const long on_boundary =
      std::count(discretisation.holds_condition.begin(), discretisation.holds_condition.begin() + nodes, true);
  const bool has_time = time_steps > 0;
  const long levels = has_time ? time_steps : 1;
  return {
      .interior = (nodes - on_boundary) * levels, .boundary = on_boundary * levels, .initial = has_time ? nodes : 0};
}

}  // namespace

std::vector<solvers::Option> classical_options() {
  return {solvers::grid_option(),
          solvers::Option::positive("tolerance", {}, "the relative L2 error to reach, in place of grid and time_steps"),
          solvers::Option::whole("time_steps", {}, 1, 1e7,
                                 "steps in time; by default one less than grid, or more for shocks")};
}

void complete_classical(const Problem& problem, solvers::Options& options, int nodes_per_cell) {
  const Domain& domain = problem.domain;
  if (options.has("tolerance")) return;
  constexpr std::array grid_by_axes{129.0, 33.0, 17.0, 9.0};
  options.suggest("grid",
                  domain.space_dimension() == 1 && domain.has_time() ? 65 : grid_by_axes.at(domain.dimension() - 1));
  const double nodes =
      problem.unknown_count() * std::pow((options.number("grid") - 1) * nodes_per_cell + 1, domain.space_dimension());
  solvers::require_at_most(nodes, domain.space_dimension() == 3 ? 5e6 : 1e7, "degrees of freedom");
  if (!domain.has_time()) return;
  options.suggest("time_steps", even_steps_for(problem, options.whole("grid")));
  solvers::require_at_most(nodes * options.number("time_steps"), most_computed_values, "values to compute over time");
}

Resolution resolution_in(const solvers::Options& options) {
  Resolution resolution{.grid = options.whole("grid")};
  if (options.has("time_steps")) resolution.time_steps = options.whole("time_steps");
  return resolution;
}

std::vector<problems::Assignment> initial_values(const Problem& problem) {
  std::vector<problems::Assignment> values;
  for (const auto& [side, residual] : problem.conditions) {
    if (!problem.domain.is_initial(side)) continue;
    const auto given = as_assignment(residual);
    if (!given || space_order_of(given->jet, problem.domain) > 0 || given->jet.order() > 1) {
      unsupported("each initial condition must give an unknown, or its rate of change, outright");
    }
    values.push_back(*given);
  }
  return values;
}

void require_classical_support(const Problem& problem) {
  initial_values(problem);
  std::vector<int> pins(problem.unknown_count());
  for (const auto& constraint : problem.constraints) {
    const std::vector<Expr> jets = jets_of(constraint.residual);
    const int unknown = jets[0].index();
    if (jets.size() > 1 || jets[0].order() > 0 || !is_shift_invariant(problem, unknown) ||
        time_order(problem, unknown) > 0 || ++pins[unknown] > 1) {
      unsupported(
          "a point constraint can only pin the constant that the equations and conditions leave free in one unknown");
    }
  }
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (time_order(problem, unknown) > 2) unsupported("time stepping goes up to second derivatives in time");
  }
}

solvers::Outcome solve_classical(const Problem& problem, const Resolution& resolution, Discretisation discretisation,
                                 const ThinLoads& loads, solvers::Monitor& monitor) {
  const Space& space = *discretisation.space;
  const Scales scales(problem);
  int size = space.size();
  for (const auto& constraint : problem.constraints)
    add_constraint(problem, scales, constraint, size++, discretisation);
  DiscreteSystem system(size, problem.domain.space_dimension(), std::move(discretisation.blocks));

  State state{.rates = {Vector::Zero(size), Vector::Zero(size), Vector::Zero(size)}};
  Vector scale = Vector::Ones(size);
  for (int unknown = 0; unknown < space.unknowns(); ++unknown) {
    const auto guess = problem.guesses.find(unknown);
    const Expr start =
        guess == problem.guesses.end() ? scales.offset(unknown) : at_the_start(guess->second, problem.domain);
    const Eigen::ArrayXd values = resolution.start && !problem.domain.has_time()
                                      ? Vector(resolution.start->evaluate(space.nodes(unknown), {Expr::jet(unknown)}))
                                      : evaluate(start, space.nodes(unknown));
    state.rates[0].segment(space.first_dof(unknown), space.count(unknown)) =
        values.isFinite().select(values, scales.offset(unknown));
    scale.segment(space.first_dof(unknown), space.count(unknown))
        .setConstant(scales.size(unknown) + std::abs(scales.offset(unknown)));
  }
  monitor.end_setup();

  const Dofs dofs{scale, layout_of(discretisation, problem.domain)};
  if (is_large(dofs.layout)) monitor.off_clock(load_mumps);
  SparseSolver solver(dofs, suits_multigrid(problem, discretisation, loads.spacing()) ? SparseSolver::Way::multigrid
                                                                                      : SparseSolver::Way::direct);
  Newton newton(system, solver, scale.head(space.size()), switches_with_the_unknowns(problem), monitor);
  solvers::Outcome outcome{.solution = nullptr, .unknowns = space.size(), .expected_order = discretisation.space_order};
  // Corrections show the noise of rounding, but not the bias from rounded weights. That grows about as the square root
  // of the condition number.
  const double epsilon = Eigen::NumTraits<double>::epsilon();
  const double bias = epsilon * std::pow(resolution.grid - 1, space_order(problem) / 2.0);
  Evolution solved{};
  if (problem.domain.has_time()) {
    set_initial_values(problem, space, loads, state);
    if (system.has_fixed_jacobian() && !system.approximates_jacobian() && size == space.count(0) &&
        is_large(dofs.layout))
      system.assemble_for_many_residuals(problem.domain.axes.back().upper);
    solved = resolution.time_steps ? take_even_steps(problem, discretisation, loads.spacing(), *resolution.time_steps,
                                                     scale, newton, state, monitor)
                                   : evolve(problem, space, system, dofs, resolution.control, state, monitor);
    outcome.rounding = std::max(bias, epsilon * static_cast<double>(solved.steps + 1));
    outcome.expected_order =
        std::min(discretisation.space_order.value_or(discretisation.time_order), discretisation.time_order);
    if (!resolution.time_steps) outcome.estimates.assign(space.unknowns(), resolution.control.tolerance / 2);
    outcome.resolution = fmt::format("{} steps", solved.steps);
  } else {
    solve_from_any_start(problem, space, dofs, system, newton, state.rates[0], monitor);
    solved = {{.times = {}, .values = state.rates[0].head(space.size()), .order = discretisation.time_order},
              0,
              newton.steps()};
    outcome.rounding = std::max(newton.last_correction(), bias);
  }
  outcome.points = count_points(discretisation, solved.steps);
  outcome.solution = std::make_shared<NodalSolution>(discretisation.space, std::move(solved.levels));
  outcome.steps = solved.newton_steps;
  outcome.residual_evaluations = system.evaluations();
  monitor.off_clock([&] { outcome.loss = system.residual(state).squaredNorm() / size; });

  outcome.imbalance = state.rates[0].tail(size - space.size()).norm();
  if (outcome.imbalance > 0.01) {
    outcome.message = fmt::format(
        "the data do not balance on this grid: a uniform source of {:.1g} times the equation's terms was added",
        outcome.imbalance);
  } else if (jumps_off_the_grid(loads.spacing())) {
    outcome.message = "a piecewise value switches between grid lines, which can lower the order to 1";
  }
  return outcome;
}

solvers::Outcome solve_from_coarser_grids(const Problem& problem, const Resolution& resolution, int nodes_per_cell,
                                          const SolveAt& solve) {
  constexpr double fewest_nodes = 20'000;
  const int dimension = problem.domain.space_dimension();
  const double nodes = problem.unknown_count() * std::pow(resolution.grid * nodes_per_cell, dimension);
  if (problem.domain.has_time() || dimension == 1 || nodes < fewest_nodes || is_linear(problem))
    return solve(resolution);
  Resolution coarser = resolution;
  coarser.grid = 1 + std::max(6, (resolution.grid - 1) / (dimension == 2 ? 4 : 2));
  if (coarser.grid >= resolution.grid) return solve(resolution);
  try {
    const solvers::Outcome first = solve_from_coarser_grids(problem, coarser, nodes_per_cell, solve);
    Resolution started = resolution;
    started.start = first.solution;
    solvers::Outcome outcome = solve(started);
    outcome.steps += first.steps;
    outcome.residual_evaluations += first.residual_evaluations;
    return outcome;
  } catch (const RunError& error) {
    if (error.status() != Status::failed) throw;
    return solve(resolution);  // the coarser grid had no solution, or a misleading one
  }
}

solvers::Outcome described(solvers::Outcome outcome, const std::string& in_space) {
  outcome.resolution = outcome.resolution.empty() ? in_space : in_space + ", " + outcome.resolution;
  return outcome;
}

solvers::Outcome with_first_unknowns(solvers::Outcome outcome, int count) {
  const NodalSolution& all = nodal_solution_of(outcome);
  if (all.space().unknowns() == count) return outcome;
  Levels levels = all.levels();
  levels.values.conservativeResize(all.space().first_dof(count), Eigen::NoChange);
  outcome.solution = std::make_shared<NodalSolution>(all.space().of_first_unknowns(count), std::move(levels));
  if (!outcome.estimates.empty()) outcome.estimates.resize(count);
  return outcome;
}

}  // namespace pdetrial::numerics
