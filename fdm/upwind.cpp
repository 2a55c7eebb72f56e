#include "fdm/upwind.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/collocation.hpp"

namespace pdetrial::fdm {
namespace {

using numerics::cell_length;
using problems::Op;
using problems::Trace;

Expr larger(const Expr& a, const Expr& b) { return select(less(a, b), b, a); }

/// Van Albada's mean of two differences: the usual one where they are alike, and nearer the smaller where they are not.
/// It is smooth, for Newton's method. Differences whose squares are below `floor` are not limited.
Expr limited_mean(const Expr& a, const Expr& b, const Expr& floor) {
  return (a * b + floor) * (a + b) / (a * a + b * b + 2 * floor);
}

}  // namespace

Upwinding::Upwinding(const problems::Problem& problem, const numerics::Grid& grid, int unknown, int order)
    : grid_(grid), unknown_(unknown), order_(order), convection_(numerics::convection_of(problem, unknown)) {
  if (convection_ && !is_linear(problem)) size_ = problems::Scales(problem).size(unknown);
  for (const problems::Axis& axis : problem.domain.axes) lengths_.push_back(axis.length());
}

Expr Upwinding::for_rest(const Expr& rest) const {
  Expr correction;
  for (int axis = 0; convection_ && axis < grid_.dimension(); ++axis) {
    const Expr central = Expr::jet(unknown_, {axis});
    const Expr velocity = convection_->sign * partial(rest, central);
    const Expr excess = abs(velocity) - 2 * convection_->diffusivity[axis] / cell_length(axis);
    const Expr change = select(less(0, velocity), traced(central, Trace::from_behind) - central,
                               central - traced(central, Trace::from_ahead));
    if (!velocity.is(0)) correction += convection_->sign * larger(excess, 0) * change;
  }
  return correction;
}

Expr Upwinding::for_flux(const numerics::DivergenceForm::Term& term) const {
  const Expr value = Expr::jet(unknown_);
  const Expr carried = rewrite(term.flux, [](const Expr& e) {
    return e.op() == Op::jet && e.order() > 0 ? std::optional<Expr>(0) : std::nullopt;
  });
  const Expr velocity = partial(carried, value);
  if (!convection_ || velocity.is(0)) return 0;

  // The values in the middle of a cell, as the nodes before it and those after it see them.
  const Expr length = cell_length(term.axis);
  Expr before = traced(value, Trace::from_behind);
  Expr after = traced(value, Trace::from_ahead);
  if (order_ == 2 && depends_on(velocity, value)) {
    const Expr half_step = length / 2 * Expr::jet(unknown_, {term.axis});
    const Expr floor = size_ * size_ * pow(length / lengths_[term.axis], 3);
    before = value - half_step + limited_mean(before - (value - half_step), half_step, floor);
    after = value + half_step - limited_mean(value + half_step - after, half_step, floor);
  }
  const auto at = [&](const Expr& e, const Expr& state) { return substitute(e, {{value, state}}); };
  Expr speed = abs(velocity);
  if (depends_on(velocity, value)) speed = larger(speed, larger(abs(at(velocity, before)), abs(at(velocity, after))));
  const Expr orientation = convection_->sign * select(less(term.factor, 0), -1, 1);
  const Expr rusanov = (at(carried, before) + at(carried, after) - orientation * speed * (after - before)) / 2;
  const Expr diffusion = 2 * convection_->diffusivity[term.axis] / (abs(term.factor) * length);
  return select(less(diffusion, speed), (1 - diffusion / speed) * (rusanov - carried), 0);
}

double steps_for_shocks(const problems::Problem& problem, int grid) {
  const problems::Domain& domain = problem.domain;
  if (!domain.has_time() || problem.unknown_count() > 1 || is_linear(problem)) return 0;
  const auto convection = numerics::convection_of(problem, 0);
  if (!convection) return 0;
  const Expr inertia = partial(expand(problem.equations[0]), Expr::jet(0, {domain.time_axis()}));
  double steps = 0;
  for (const problems::Condition& condition : problem.conditions) {
    const auto given = as_assignment(condition.residual);
    if (!given || given->jet.order() > 0) continue;
    const Matrix points = sampled(domain, condition).points;
    for (int axis = 0; axis < domain.space_dimension(); ++axis) {
      const Expr speed = abs(convection->velocity[axis]);
      const double cell = domain.axes[axis].length() / (grid - 1);
      const Expr cells_crossed =
          select(less(2 * convection->diffusivity[axis], speed * cell), speed / abs(inertia), 0) *
          (domain.axes.back().length() / cell);
      if (depends_on(speed, Expr::jet(0)))
        steps = std::max(steps, evaluate(with_unknowns(cells_crossed, {given->value}), points).maxCoeff());
    }
  }
  return std::isfinite(steps) ? std::ceil(steps - 1e-6) : 0;
}

bool has_shocks(const problems::Problem& problem) {
  if (!problem.domain.is_box() || !problem.domain.has_time() || is_linear(problem)) return false;
  return space_order(problem) == 1 || steps_for_shocks(problem, 1025) > 0;
}

}  // namespace pdetrial::fdm
