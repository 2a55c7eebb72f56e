#include "harness/scoring/diagnosis.hpp"

#include <algorithm>
#include <array>

#include "fem/fem.hpp"
#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/field.hpp"
#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::harness {
namespace {

using numerics::NodalSolution;
using problems::Derivative;
using problems::Domain;
using problems::Expr;
using problems::Op;
using problems::Problem;

/// Null where the elements do not apply, or fail.
std::shared_ptr<const NodalSolution> solve(const Problem& problem, const solvers::Settings& settings,
                                           const Observer& observer,
                                           const std::optional<numerics::Grading>& grading = std::nullopt) {
  const auto method = fem::make_method(grading);
  const solvers::Task task{problem, solvers::Options(method->info().options, settings)};
  solvers::Monitor monitor(std::nullopt, {.cancelled = observer.wants_to_stop});
  try {
    method->require_support(problem, task.options);
    return std::dynamic_pointer_cast<const NodalSolution>(method->solve(task, monitor).solution);
  } catch (const solvers::RunError&) {
    return nullptr;
  }
}

/// Positive, and with no symmetry that could hide it from a mode.
Expr disturbance(const Domain& domain, int unknown) {
  Expr sum = 0.3 * unknown;
  for (int axis = 0; axis < domain.space_dimension(); ++axis)
    sum += (1.1 + 0.3 * axis) * (Expr::axis(axis) - domain.axes[axis].lower) / domain.axes[axis].length();
  return 1 / (0.4 + sum);
}

/// The part of a relation that is linear in a change of the unknowns from `state`. Fluxes stay fluxes.
Expr linearised(const Expr& relation, const std::vector<Expr>& state) {
  Expr sum;
  for (const Expr& jet : jets_of(relation)) sum += with_unknowns(partial(relation, jet), state) * jet;
  for (const Expr& diff : problems::find_all({relation}, Op::diff))
    sum += with_unknowns(partial(relation, diff), state) * Expr::diff(linearised(diff[0], state), diff.index());
  return sum;
}

Problem changed(Problem problem, const std::function<Expr(const Expr&)>& change) {
  for (Expr& equation : problem.equations) equation = change(equation);
  for (problems::Condition& condition : problem.conditions) condition.residual = change(condition.residual);
  for (problems::Constraint& constraint : problem.constraints) constraint.residual = change(constraint.residual);
  problem.guesses.clear();
  return problem;
}

/// With its terms below the highest order a hundredth larger.
Expr detuned(const Expr& relation) {
  const int highest = order_of(relation);
  Expr result = relation;
  for (const Expr& jet : jets_of(relation)) {
    if (jet.order() <= highest - 2 || (jet.order() == 0 && highest == 1)) result += 0.01 * partial(relation, jet) * jet;
  }
  return result;
}

/// A scalar equation of second order with no waves of its own has a maximum principle, unless a side feeds it.
bool obeys_a_maximum_principle(const Problem& problem, const problems::ByAxis& wavelengths) {
  const auto feeds = [&](const problems::Condition& condition) {
    const Expr slope = numerics::along_normal(condition.residual, 0, 1, problem.domain.normal(condition.side));
    return (evaluate(slope * partial(condition.residual, Expr::jet(0)), sampled(problem.domain, condition).points)
                .array() < 0)
        .any();
  };
  return problem.unknown_count() == 1 && space_order(problem) <= 2 && wavelengths.isInf().all() &&
         std::ranges::none_of(problem.conditions, feeds);
}

bool is_solved_by(const Problem& problem, const problems::Scales& scales, const std::vector<Expr>& constants) {
  const auto holds = [&](const auto& stated) {
    const problems::Sampled relation = sampled(problem.domain, stated);
    const Eigen::ArrayXd misfit = evaluate(with_unknowns(relation.residual, constants), relation.points);
    return (misfit.abs() <= 1e-12 * scales.size_of_terms(relation)).all();
  };
  return std::ranges::all_of(problem.equations, holds) && std::ranges::all_of(problem.conditions, holds) &&
         std::ranges::all_of(problem.constraints, holds);
}

/// The problem with a derivative in time for each unknown but a pressure, over a thousand times as long as diffusion
/// takes to cross the domain. Nothing where an equation does not diffuse.
std::optional<Problem> evolving(const Problem& steady, const std::vector<Expr>& state,
                                const std::vector<Expr>& initial) {
  Problem problem = steady;
  Domain& domain = problem.domain;
  const int time = domain.dimension();
  const Matrix inside = rule(problems::Region(domain), {.per_axis = 4}).points;
  domain.add_time(0, 1);
  double slowest = HUGE_VAL;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (numerics::is_multiplier(steady, unknown)) continue;
    Expr& equation = problem.equations[governing_equations(steady)[unknown]];
    const int order = space_order(steady, unknown);
    const Expr leading = partial(expand(equation), Expr::jet(unknown, Derivative(order, 0)));
    const double diffusivity = (order % 4 == 0 ? 1 : -1) * evaluate(with_unknowns(leading, state), inside).mean();
    if (order % 2 == 1 || !std::isnormal(diffusivity)) return std::nullopt;
    equation += std::copysign(1, diffusivity) * Expr::jet(unknown, {time});
    problem.conditions.push_back({static_cast<int>(domain.sides.size()) - 1, Expr::jet(unknown) - initial[unknown]});
    slowest = std::min(slowest, std::abs(diffusivity) / std::pow(domain.axes[0].length(), order));
  }
  domain.axes.back().upper = 1e3 / slowest;
  return problem;
}

/// Steps grow with the time, so that each rate of growth has its turn.
std::shared_ptr<const NodalSolution> evolve(const std::optional<Problem>& problem, const Observer& observer) {
  if (!problem) return nullptr;
  const int dimension = problem->domain.space_dimension();
  const numerics::Grading grading{.pieces = 4, .at_start = 1e-9, .follows_features = dimension == 1};
  return solve(*problem,
               {{"grid", std::array{129.0, 17.0, 5.0}.at(dimension - 1)}, {"time_steps", 32.0}, {"degree", 3.0}},
               observer, grading);
}

/// An unknown at the final time, as a table.
Expr tabulated(const NodalSolution& solution, const Domain& domain, int unknown, double outside) {
  const int count = std::array{513, 65, 17}.at(domain.dimension() - 1);
  std::vector<problems::Rule> rules;
  std::vector<std::vector<double>> lines;
  for (const problems::Axis& axis : domain.axes) {
    const Vector positions = rules.emplace_back(problems::uniform(count, axis.lower, axis.upper)).points;
    lines.emplace_back(positions.begin(), positions.end());
  }
  const std::vector<Index> inside = rows_inside(domain, product(rules).points);
  rules.push_back(problems::uniform(1, solution.levels().times.back(), solution.levels().times.back()));
  const Matrix points = product(rules).points;
  Vector values = Vector::Constant(points.rows(), outside);
  values(inside) = solution.evaluate(points(inside, Eigen::placeholders::all), {Expr::jet(unknown)});
  return Expr::field(
      std::make_shared<const problems::Field>(std::move(lines), std::vector(values.begin(), values.end())),
      problems::axes_up_to(domain.dimension()));
}

}  // namespace

bool is_resonant(const Problem& problem, const Observer& observer) {
  const Domain& domain = problem.domain;
  if (domain.has_time() || !is_linear(problem)) return false;
  const std::vector<Expr> zero(problem.unknown_count());
  Problem probe = changed(problem, [&](const Expr& relation) { return linearised(relation, zero); });
  Problem neighbour = changed(probe, detuned);
  const auto residual = &problems::Condition::residual;
  if (neighbour.equations == probe.equations &&
      std::ranges::equal(neighbour.conditions, probe.conditions, {}, residual, residual))
    return false;
  const problems::ByAxis wavelengths = numerics::own_wavelengths(probe);
  if (obeys_a_maximum_principle(probe, wavelengths)) return false;
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    for (Problem* loaded : {&probe, &neighbour}) loaded->equations[governing] += disturbance(domain, unknown);
    ++unknown;
  }

  // The response to a load, over that of the neighbour, is about a hundredth over the distance to the nearest
  // eigenvalue. If it is resonant, that is the grid's error, and falls with it.
  const double degree = domain.dimension() == 3 ? 4 : 6;
  const double most_nodes = std::array{2e4, 1e5, 4e4}.at(domain.dimension() - 1);
  double cells = domain.dimension() == 1 ? 16 : 4;
  for (int axis = 0; axis < domain.dimension(); ++axis)
    cells = std::max(cells, std::ceil(2 * domain.axes[axis].length() / wavelengths[axis]));
  double before = 0;
  while (problem.unknown_count() * std::pow(cells * degree + 1, domain.dimension()) <= most_nodes) {
    const solvers::Settings settings{{"grid", cells + 1}, {"degree", degree}};
    const auto off_tune = solve(neighbour, settings, observer);
    if (!off_tune) return false;
    const auto in_tune = solve(probe, settings, observer);
    const double gain = in_tune ? in_tune->levels().values.norm() / off_tune->levels().values.norm() : HUGE_VAL;
    if (gain > 1e6) return true;
    if (gain < 3 || std::abs(gain - before) < 0.1 * gain) return false;
    before = gain;
    cells *= 2;
  }
  return false;
}

std::optional<UnstableRoot> unstable_trivial_root(const Problem& problem, const Observer& observer) {
  constexpr double clear_growth = 100;
  const Domain& domain = problem.domain;
  if (domain.has_time() || is_linear(problem)) return std::nullopt;
  const problems::Scales scales(problem);
  std::vector<Expr> root(problem.unknown_count());
  if (!is_solved_by(problem, scales, root)) {
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) root[unknown] = scales.offset(unknown);
    if (!is_solved_by(problem, scales, root)) return std::nullopt;
  }
  std::vector<Expr> change;
  std::vector<Expr> disturbed;
  UnstableRoot result;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    change.push_back(scales.size(unknown) * disturbance(domain, unknown));
    disturbed.push_back(root[unknown] + 1e-3 * change.back());
    result.values.push_back(root[unknown].value());
  }
  const Problem linear = changed(problem, [&](const Expr& relation) { return linearised(relation, root); });
  const auto small = evolve(evolving(linear, root, change), observer);
  if (!small) return std::nullopt;
  const auto first_unknown = small->levels().values.topRows(small->space().count(0));
  if (!(first_unknown.cwiseAbs().maxCoeff() > clear_growth * first_unknown.col(0).cwiseAbs().maxCoeff()))
    return std::nullopt;

  Problem scaled = problem;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) scaled.sizes[unknown] = scales.size(unknown);
  if (const auto whole = evolve(evolving(scaled, root, disturbed), observer)) {
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
      result.settled[unknown] = tabulated(*whole, domain, unknown, result.values[unknown]);
  }
  return result;
}

}  // namespace pdetrial::harness
