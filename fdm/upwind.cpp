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
    : grid_(grid), unknown_(unknown), order_(order), coupled_waves_(numerics::steepening_waves(problem)) {
  if (!coupled_waves_ || !coupled_waves_->are_coupled) {
    coupled_waves_.reset();
    convection_ = numerics::convection_of(problem, unknown);
  }
  if ((convection_ || coupled_waves_) && !is_linear(problem)) {
    const problems::Scales scales(problem);
    for (int k = 0; k < problem.unknown_count(); ++k) sizes_.push_back(scales.size(k));
  }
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

Upwinding::Views Upwinding::views_along(int axis, bool are_limited) const {
  Views views;
  for (int unknown = 0; unknown < grid_.unknowns(); ++unknown) {
    if (unknown != unknown_ && !coupled_waves_) continue;
    const Expr value = Expr::jet(unknown);
    Expr& before = views.before[value] = traced(value, Trace::from_behind);
    Expr& after = views.after[value] = traced(value, Trace::from_ahead);
    if (!are_limited) continue;
    const Expr half_step = cell_length(axis) / 2 * Expr::jet(unknown, {axis});
    const Expr floor = sizes_[unknown] * sizes_[unknown] * pow(cell_length(axis) / lengths_[axis], 3);
    before = value - half_step + limited_mean(before - (value - half_step), half_step, floor);
    after = value + half_step - limited_mean(value + half_step - after, half_step, floor);
  }
  return views;
}

Expr Upwinding::for_flux(const numerics::DivergenceForm::Term& term) const {
  const Expr value = Expr::jet(unknown_);
  const Expr carried = rewrite(term.flux, [](const Expr& e) {
    return e.op() == Op::jet && e.order() > 0 ? std::optional<Expr>(0) : std::nullopt;
  });
  // The flux leans by `weight * speed` times the jump in the value, as far as `diffusivity` does not do so already.
  Expr speed = abs(partial(carried, value));
  Expr weight;
  Expr diffusivity;
  if (coupled_waves_) {
    speed = coupled_waves_->unknowns[unknown_].speeds[term.axis];
    weight = term.factor.is(1) ? coupled_waves_->unknowns[unknown_].inertia : 0;
    diffusivity = coupled_waves_->unknowns[unknown_].diffusivities[term.axis];
  } else if (convection_ && !speed.is(0)) {
    weight = convection_->sign * select(less(term.factor, 0), -1, 1);
    diffusivity = convection_->diffusivity[term.axis] / abs(term.factor);
  } else {
    return 0;
  }

  const bool is_nonlinear = coupled_waves_ || depends_on(speed, value);
  const auto [before, after] = views_along(term.axis, order_ == 2 && is_nonlinear);
  if (is_nonlinear) speed = larger(speed, larger(substitute(speed, before), substitute(speed, after)));
  const Expr jump = after.at(value) - before.at(value);
  const Expr rusanov = (substitute(carried, before) + substitute(carried, after) - weight * speed * jump) / 2;
  const Expr diffusion = 2 * diffusivity / cell_length(term.axis);
  return select(less(diffusion, speed), (1 - diffusion / speed) * (rusanov - carried), 0);
}

}  // namespace pdetrial::fdm
