#include "fdm/balance.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/features/features.hpp"
#include "problems/geometry/region.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/shocks.hpp"
#include "solvers/numerics/space.hpp"

namespace pdetrial::fdm {
namespace {

using numerics::along_normal;
using numerics::space_order_of;
using problems::Domain;
using problems::Op;

/// Nothing where `e` is no polynomial in `variable`, or one of a high degree.
std::optional<int> degree_in(Expr e, const Expr& variable) {
  constexpr int highest = 12;
  for (int degree = 0; degree <= highest && e.is_smooth(); ++degree) {
    if (!depends_on(e, variable)) return degree;
    if (std::ranges::any_of(find_all({e}, Op::divide),
                            [&](const Expr& quotient) { return depends_on(quotient[1], variable); }) ||
        std::ranges::any_of(std::array{Op::power, Op::sqrt, Op::log}, [&](Op op) { return e.has(op); }))
      break;
    e = partial(e, variable);
  }
  return std::nullopt;
}

void add_flux(DivergenceForm& form, const Expr& factor, const Expr& flux, int axis) {
  if (!factor.is_constant()) return form.terms.push_back({factor, flux, axis});
  const auto same =
      std::ranges::find_if(form.terms, [&](const auto& term) { return term.axis == axis && term.factor.is(1); });
  if (same == form.terms.end()) return form.terms.push_back({1, factor * flux, axis});
  same->flux += factor * flux;
}

/// a(x, u) u_x is the derivative of F = ∫ a du, less ∂F/∂x. A Gauss rule gives F: exactly for a polynomial, and
/// otherwise with a small remainder that stays outside the flux.
void find_convective_flux(DivergenceForm& form, const Problem& problem, int unknown, int axis) {
  const Expr value = Expr::jet(unknown);
  const Expr slope = Expr::jet(unknown, {axis});
  const Expr velocity = partial(form.rest, slope);
  const auto switches_with_position = [](const Expr& test) { return test.has(Op::axis); };
  if (jets_of(velocity) != std::vector{value} ||
      std::ranges::any_of(find_all({velocity}, Op::less), switches_with_position))
    return;
  const std::optional<int> degree = degree_in(velocity, value);
  double origin = 0;
  if (!degree) {
    const Matrix inside = rule(problems::Region(problem.domain), {.per_axis = 2}).points;
    if (!evaluate(substitute(velocity, {{value, 0}}), inside).allFinite())
      origin = problems::Scales(problem).offset(unknown);
  }
  const problems::Rule path = problems::gauss(degree ? *degree / 2 + 1 : 16);
  Expr mean;
  for (Index i = 0; i < path.weights.size(); ++i)
    mean += path.weights[i] * substitute(velocity, {{value, origin + path.points(i) * (value - origin)}});
  const Expr flux = mean * (value - origin);
  form.rest = substitute(form.rest, {{slope, 0}}) - partial(flux, Expr::axis(axis));
  if (!degree) form.rest += (velocity - partial(flux, value)) * slope;
  add_flux(form, 1, flux, axis);
}

void find_linear_fluxes(DivergenceForm& form, const Domain& domain) {
  for (const Expr& jet : jets_of(form.rest)) {
    const problems::Derivative& axes = jet.derivative();
    const Expr coefficient = partial(form.rest, jet);
    if (axes.empty() || axes.back() == domain.time_axis() || coefficient.has(Op::jet)) continue;
    const bool stays_inside =
        std::ranges::none_of(axes, [&](int axis) { return depends_on(coefficient, Expr::axis(axis)); });
    const bool stays_outside =
        axes.size() == 2 && !coefficient.may_jump() && !depends_on(coefficient, Expr::axis(domain.time_axis()));
    if (!stays_inside && !stays_outside) continue;
    form.rest = substitute(form.rest, {{jet, 0}});
    // A mixed derivative goes half along each axis.
    for (const int axis : axes) {
      const Expr inner = Expr::jet(jet.index(), problems::reduced(axes, axis)) / static_cast<double>(axes.size());
      add_flux(form, stays_inside ? 1 : coefficient, stays_inside ? coefficient * inner : inner, axis);
    }
  }
}

bool gives_a_slope(const problems::Condition& condition, const Domain& domain) {
  return !domain.is_initial(condition.side) && space_order_of(condition.residual, domain) == 1;
}

/// On the axis of a cylinder, for one, the equation has no value.
bool is_finite_on(const Expr& e, const Domain& domain, int side) {
  const Matrix points = rule(problems::Region(domain, side), {.per_axis = 3, .line = problems::uniform}).points;
  return std::ranges::all_of(problems::data_in(e),
                             [&](const Expr& datum) { return evaluate(datum, points).allFinite(); });
}

}  // namespace

DivergenceForm balance_of(const Problem& problem, int unknown) {
  const Domain& domain = problem.domain;
  const Expr& equation = problem.equations[governing_equations(problem)[unknown]];
  const DivergenceForm written = numerics::divergence_form(equation, domain);
  DivergenceForm form{.terms = {}, .rest = written.rest};
  for (const auto& [factor, flux, axis] : written.terms) add_flux(form, factor, flux, axis);
  if (space_order_of(equation, domain) > 2) return form;
  for (int axis = 0; axis < domain.space_dimension(); ++axis) find_convective_flux(form, problem, unknown, axis);
  const std::optional<numerics::SteepeningWaves> waves = numerics::steepening_waves(problem);
  const bool has_coupled_waves = waves && waves->are_coupled;
  if (has_coupled_waves ||
      std::ranges::any_of(problem.conditions, [&](const auto& condition) { return gives_a_slope(condition, domain); }))
    find_linear_fluxes(form, domain);
  for (int axis = 0; has_coupled_waves && axis < domain.space_dimension(); ++axis) add_flux(form, 1, 0, axis);
  return form;
}

std::optional<std::vector<Expr>> fluxes_through(const Problem& problem, int unknown, const DivergenceForm& balance,
                                                int side) {
  const Domain& domain = problem.domain;
  const int axis = domain.sides[side].plane()->axis;
  const std::vector<Expr> normal = domain.normal(side);
  const auto conditions = numerics::conditions_by_unknown(problem, side);
  const auto gives_own_slope = [&](int whose) {
    return conditions[whose].size() == 1 && order_of(conditions[whose][0]) == 1 &&
           !along_normal(conditions[whose][0], whose, 1, normal).is(0);
  };
  const auto is_second_across = [&](const Expr& jet) { return problems::count_along(jet.derivative(), axis) > 1; };
  const bool has_condition = !conditions[unknown].empty();
  if ((has_condition && (!gives_own_slope(unknown) || std::ranges::any_of(jets_of(balance.rest), is_second_across))) ||
      !is_finite_on(balance.rest, domain, side))
    return std::nullopt;

  std::vector<Expr> fluxes;
  bool takes_a_slope = false;
  for (const auto& [factor, flux, along] : balance.terms) {
    if (order_of(flux) > 1 || !is_finite_on(factor, domain, side) || !is_finite_on(flux, domain, side))
      return std::nullopt;
    Expr& through = fluxes.emplace_back(flux);
    for (int whose = 0; whose < problem.unknown_count() && along == axis; ++whose) {
      const Expr weight = domain.restricted(along_normal(flux, whose, 1, normal), side);
      if (!gives_own_slope(whose) || weight.is(0)) continue;
      through -= weight / along_normal(conditions[whose][0], whose, 1, normal) * conditions[whose][0];
      takes_a_slope = true;
    }
    if (!is_finite_on(through, domain, side)) return std::nullopt;
  }
  return takes_a_slope || !has_condition ? std::optional(fluxes) : std::nullopt;
}

}  // namespace pdetrial::fdm
