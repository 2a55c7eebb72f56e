#include "fem/conservation_law.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/space.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

using numerics::space_order_of;
using problems::Derivative;
using problems::Domain;
using solvers::unsupported;

/// Takes the term in `jet` out of the source, and returns its coefficient, which may have derivatives up to `allowed`.
Expr take_term(ConservationLaw& law, const Expr& jet, int allowed, const Domain& domain) {
  Expr coefficient = partial(law.source, jet);
  if (space_order_of(coefficient, domain) > allowed) {
    unsupported(
        "the highest derivatives enter nonlinearly; write the equation as diff(FLUX, x) + ... if it has such a form");
  }
  if (coefficient.may_jump())
    unsupported("the highest derivatives have different piecewise coefficients outside a diff");
  law.source = substitute(law.source, {{jet, 0}});
  return coefficient;
}

Expr lowered(const Expr& jet, int axis) { return Expr::jet(jet.index(), problems::reduced(jet.derivative(), axis)); }

/// factor * d_axis(inner) = d_axis(factor * inner) - d_axis(factor) * inner
void add_flux(ConservationLaw& law, const Expr& factor, const Expr& inner, int axis) {
  law.flux[axis] += factor * inner;
  law.source -= differentiate(factor, axis) * inner;
}

/// Moves a derivative of second or third order into the flux, in equal shares along its axes of odd multiplicity.
/// For a stream function that gives the form of convection which conserves energy.
void move_to_flux(ConservationLaw& law, const Expr& jet, const Derivative& in_space, const Domain& domain) {
  const Expr coefficient = take_term(law, jet, static_cast<int>(in_space.size()) - 2, domain);
  Derivative axes = in_space;
  std::erase_if(axes, [&](int axis) { return problems::count_along(in_space, axis) % 2 == 0; });
  if (axes.empty()) axes = in_space;
  for (const int axis : axes) add_flux(law, coefficient / static_cast<double>(axes.size()), lowered(jet, axis), axis);
}

/// Moves a fourth derivative into the moment, so that the biharmonic operator has the Hessian as its moment.
void move_to_moment(ConservationLaw& law, const Expr& jet, const Derivative& in_space, const Domain& domain) {
  const Expr coefficient = take_term(law, jet, 0, domain) / 4;
  for (const int pair : {0, 1}) {
    const int i = in_space[pair];
    const int j = in_space[pair + 2];
    const Expr inner = lowered(lowered(jet, i), j);
    law.moment[i][j] += coefficient * inner;
    law.moment[j][i] += coefficient * inner;
    law.source -=
        2 * (differentiate(coefficient, {i, j}) * inner + differentiate(coefficient, i) * differentiate(inner, j) +
             differentiate(coefficient, j) * differentiate(inner, i));
  }
}

}  // namespace

ConservationLaw as_conservation_law(const Expr& equation, const Domain& domain) {
  const int dimension = domain.space_dimension();
  const int order = space_order_of(equation, domain);
  if (order > 4) unsupported("there are weak forms for equations up to order 4 in space");
  const numerics::DivergenceForm form = numerics::divergence_form(equation, domain);
  ConservationLaw law{.source = form.rest,
                      .flux = std::vector<Expr>(dimension),
                      .moment = std::vector(dimension, std::vector<Expr>(dimension)),
                      .order = order};
  for (const auto& [factor, flux, axis] : form.terms) {
    if (factor.may_jump()) unsupported("a piecewise factor stands outside a diff; divide the equation by it");
    add_flux(law, factor, flux, axis);
  }
  for (int moved = order; moved > (order + 1) / 2; --moved) {
    for (const Expr& jet : jets_of(law.source)) {
      const Derivative in_space = numerics::split(jet.derivative(), domain.time_axis()).space;
      if (std::ssize(in_space) != moved) continue;
      if (moved == 4) {
        move_to_moment(law, jet, in_space, domain);
      } else {
        move_to_flux(law, jet, in_space, domain);
      }
    }
  }
  if (space_order_of(law.source, domain) > (order + 1) / 2)
    unsupported("the equation has no weak form on continuous elements");
  return law;
}

Expr with_continuous_coefficients(const Expr& equation, const Domain& domain) {
  const int order = space_order_of(equation, domain);
  if (equation.has(problems::Op::diff) || order < 2) return equation;
  std::vector<Expr> highest = jets_of(equation);
  std::erase_if(highest, [&](const Expr& jet) { return space_order_of(jet, domain) < order; });
  const Expr leading = partial(equation, highest[0]);
  if (!leading.may_jump() || space_order_of(leading, domain) == order) return equation;
  Expr rest = equation;
  Expr principal;
  for (const Expr& jet : highest) {
    principal += partial(equation, jet) / leading * jet;
    rest = substitute(rest, {{jet, 0}});
  }
  return principal + rest / leading;
}

Expr weighted_at_an_axis(const Expr& equation, const Domain& domain) {
  for (const Expr& diff : find_all({equation}, problems::Op::diff)) {
    const Expr factor = partial(equation, diff);
    if (factor.is_constant() || factor.has(problems::Op::jet) || factor.has(problems::Op::diff)) continue;
    for (int side = 0; side < domain.sides_in_space(); ++side) {
      const Matrix points = rule(problems::Region(domain, side), {.per_axis = 3}).points;
      if (!evaluate(factor, points).array().isFinite().any()) return diff + substitute(equation, {{diff, 0}}) / factor;
    }
  }
  return equation;
}

}  // namespace pdetrial::fem
