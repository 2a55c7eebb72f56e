#include "solvers/numerics/structure.hpp"

#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Op;

/// The mean of `e` over points, with each unknown a constant of typical size.
double typical_value(const Expr& e, const Matrix& points, const Problem& problem) {
  std::vector<Expr> constants(problem.unknown_count());
  if (e.has(Op::jet)) {
    const problems::Scales scales(problem);
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
      constants[unknown] = scales.offset(unknown) + scales.size(unknown) / 2;
  }
  return evaluate(with_unknowns(e, constants), points).mean();
}

/// The sign that makes diffusion positive, or else time run forward, or else the flow enter where a value is given.
double orientation(const Problem& problem, int unknown, const Expr& equation, const Convection& unsigned_parts) {
  const Domain& domain = problem.domain;
  const Matrix inside = rule(problems::Region(domain), {.per_axis = 3}).points;
  Expr diffusion;
  for (const Expr& diffusivity : unsigned_parts.diffusivity) diffusion += diffusivity;
  for (const Expr& positive : {partial(equation, Expr::jet(unknown, {domain.time_axis()})), diffusion}) {
    if (const double value = typical_value(positive, inside, problem); value != 0) return std::copysign(1, value);
  }
  double outflow = 0;
  for (const auto& [side, residual] : problem.conditions) {
    if (leading_jet(residual).index() != unknown) continue;
    outflow += typical_value(dot(unsigned_parts.velocity, domain.normal(side)),
                             rule(problems::Region(domain, side), {.per_axis = 3}).points, problem);
  }
  return outflow > 0 ? -1 : 1;
}

}  // namespace

int space_order_of(const Expr& e, const Domain& domain) {
  int order = -1;
  for (const Expr& jet : jets_of(expand(e)))
    order = std::max(order, jet.order() - split(jet.derivative(), domain.time_axis()).time);
  return order;
}

Expr along_normal(const Expr& e, int unknown, int order, const std::vector<Expr>& normal, int time_order) {
  const int last_axis = static_cast<int>(normal.size()) - 1;
  Expr sum;
  for (const Expr& jet : jets_of(e)) {
    if (jet.index() != unknown || jet.order() != order + time_order ||
        problems::count_along(jet.derivative(), last_axis) < time_order)
      continue;
    Expr term = partial(e, jet);
    for (int k = 0; k < order; ++k) term *= normal[jet.derivative()[k]];  // time comes last
    sum += term;
  }
  return sum;
}

std::vector<std::vector<Expr>> conditions_by_unknown(const Problem& problem, int side) {
  const auto order_of = [&](const Expr& condition) { return space_order_of(condition, problem.domain); };
  std::vector<Expr> conditions = problem.conditions_on(side);
  std::ranges::stable_sort(conditions, {}, [&](const Expr& e) { return std::pair(order_of(e), jets_of(e).size()); });
  std::vector<std::vector<Expr>> settled(problem.unknown_count());
  for (const Expr& condition : conditions) {
    // It goes to an unknown whose normal derivative it gives; among several, to the one with the fewest so far.
    const auto rank = [&](const Expr& jet) {
      const bool gives = !along_normal(condition, jet.index(), order_of(condition), problem.domain.normal(side)).is(0);
      return std::pair(!gives, settled[jet.index()].size());
    };
    settled[std::ranges::min(jets_of(condition), {}, rank).index()].push_back(condition);
  }
  return settled;
}

bool is_multiplier(const Problem& problem, int unknown) {
  const Expr& equation = problem.equations[governing_equations(problem)[unknown]];
  return std::ranges::count(jets_of(equation), unknown, &Expr::index) == 0;
}

bool switches_with_the_unknowns(const Problem& problem) {
  std::vector<Expr> relations = problem.equations;
  for (const problems::Condition& condition : problem.conditions) relations.push_back(condition.residual);
  const auto has_an_unknown = [](const Expr& e) { return e.has(Op::jet); };
  return std::ranges::any_of(find_all(relations, Op::less), has_an_unknown) ||
         std::ranges::any_of(find_all(relations, Op::abs), has_an_unknown);
}

DivergenceForm divergence_form(const Expr& equation, const Domain& domain) {
  DivergenceForm form;
  std::map<Expr, Expr> removed;
  for (const Expr& diff : problems::find_all({equation}, Op::diff)) {
    const Expr factor = partial(equation, diff);
    const bool is_flux =
        diff.index() != domain.time_axis() && space_order_of(diff[0], domain) <= 1 && !differentiates_a_jump(diff[0]);
    if (!is_flux || factor.is(0) || factor.has(Op::jet) || factor.has(Op::diff) ||
        depends_on(factor, Expr::axis(domain.time_axis())))
      continue;
    form.terms.push_back({.factor = factor, .flux = expand(diff[0]), .axis = diff.index()});
    removed[diff] = 0;
  }
  // A flux that is kept may also stand inside another diff, where it must stay.
  const Expr rest = rewrite(equation, [&](const Expr& e) -> std::optional<Expr> {
    if (e.op() != Op::diff) return std::nullopt;
    return removed.contains(e) ? 0 : e;
  });
  if (differentiates_a_jump(rest)) {
    solvers::unsupported("a piecewise value is differentiated other than as a flux of first order, diff(k*u_x, x)");
  }
  form.rest = expand(rest);
  return form;
}

Expr velocity_in(const DivergenceForm& form, int unknown, int axis, const Domain& domain) {
  Expr velocity = partial(form.rest, Expr::jet(unknown, {axis}));
  for (const auto& term : form.terms) {
    const Expr slope = partial(term.flux, Expr::jet(unknown));
    if (term.axis == axis && space_order_of(slope, domain) < 1) velocity += term.factor * slope;
  }
  return velocity;
}

std::optional<Convection> convection_of(const Problem& problem, int unknown) {
  const Domain& domain = problem.domain;
  const Expr& written = problem.equations[governing_equations(problem)[unknown]];
  const Expr equation = expand(written);
  if (space_order_of(equation, domain) > 2 || time_order(problem, unknown) > 1) return std::nullopt;
  const DivergenceForm form = divergence_form(written, domain);
  Convection result{.sign = 1, .velocity = {}, .diffusivity = {}};
  for (int axis = 0; axis < domain.space_dimension(); ++axis) {
    result.diffusivity.push_back(-partial(equation, Expr::jet(unknown, {axis, axis})));
    result.velocity.push_back(velocity_in(form, unknown, axis, domain));
  }
  if (std::ranges::all_of(result.velocity, [](const Expr& e) { return e.is(0); })) return std::nullopt;
  result.sign = orientation(problem, unknown, equation, result);
  for (Expr& e : result.velocity) e *= result.sign;
  for (Expr& e : result.diffusivity) e = abs(e);
  return result;
}

}  // namespace pdetrial::numerics
