#include "fem/two_membranes.hpp"

#include <algorithm>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

using problems::Domain;
using problems::Expr;
using problems::Problem;

bool is_convex_with_a_blunt_corner(const Domain& domain) {
  const std::vector<problems::Corner> corners = domain.shape->corners();
  if (std::ssize(corners) < domain.sides_in_space()) return false;
  const double least_turn = std::ranges::min(corners, {}, &problems::Corner::turn).turn;
  return least_turn > -1e-9 && least_turn < std::numbers::pi / 2 - 1e-9;
}

/// The equation in u and m, if its fourth derivatives are a constant times lap(lap(u)) and it has no third ones.
std::optional<Expr> with_moment(const Expr& written, const Domain& domain) {
  if (differentiates_a_jump(written)) return std::nullopt;
  const Expr equation = expand(written);
  const Expr stiffness = partial(equation, Expr::jet(0, {0, 0, 0, 0}));
  if (!stiffness.is_constant() || stiffness.is(0)) return std::nullopt;
  Expr rest = equation;
  for (const auto& [derivative, share] :
       {std::pair<problems::Derivative, double>({0, 0, 0, 0}, 1), {{0, 0, 1, 1}, 2}, {{1, 1, 1, 1}, 1}}) {
    const Expr coefficient = partial(equation, Expr::jet(0, derivative));
    if (!coefficient.is_constant() || std::abs(coefficient.value() / stiffness.value() - share) > 1e-12)
      return std::nullopt;
    rest = substitute(rest, {{Expr::jet(0, derivative), 0}});
  }
  const auto is_nonlinear_in = [&](const Expr& jet) {
    return numerics::space_order_of(jet, domain) == 2 && numerics::space_order_of(partial(rest, jet), domain) > 0;
  };
  if (numerics::space_order_of(rest, domain) > 2 || std::ranges::any_of(jets_of(rest), is_nonlinear_in))
    return std::nullopt;
  return stiffness * (Expr::jet(1, {0, 0}) + Expr::jet(1, {1, 1})) + rest;
}

/// What an edge's condition on second derivatives makes m, given u along the edge. With s along it, u_ss is known, and
/// the condition must not involve u_ns.
std::optional<Expr> moment_on(const Domain& domain, int side, const Expr& deflection, const Expr& condition) {
  const std::vector<Expr> n = domain.normal(side);
  const std::vector<Expr> s{-n[1], n[0]};
  const Expr moment = Expr::jet(1);
  const Expr twist = Expr::slot({"twist"});
  const auto along = [&](const Expr& e) { return s[0] * differentiate(e, 0) + s[1] * differentiate(e, 1); };
  const Expr along_twice = along(along(deflection));
  std::map<Expr, Expr> second_derivatives;
  for (const auto& [i, j] : {std::pair(0, 0), {0, 1}, {1, 1}}) {
    second_derivatives[Expr::jet(0, {i, j})] =
        n[i] * n[j] * (moment - along_twice) + s[i] * s[j] * along_twice + (n[i] * s[j] + n[j] * s[i]) * twist;
  }
  const Expr in_moment = substitute(condition, second_derivatives);
  const Expr weight = partial(in_moment, moment);
  const Expr twist_weight = partial(in_moment, twist);
  if (jets_of(in_moment) != std::vector{moment} || !weight.is_constant() || !twist_weight.is_constant() ||
      !(std::abs(twist_weight.value()) < 1e-9 * std::abs(weight.value())))
    return std::nullopt;
  return substitute(in_moment, {{twist, 0}});
}

}  // namespace

std::optional<Problem> as_two_membranes(const Problem& problem) {
  const Domain& domain = problem.domain;
  if (problem.unknown_count() > 1 || space_order(problem) != 4 || !is_convex_with_a_blunt_corner(domain))
    return std::nullopt;
  const std::optional<Expr> equation = with_moment(problem.equations[0], domain);
  if (!equation) return std::nullopt;
  Problem pair = problem;
  pair.unknowns.emplace_back("m");
  pair.equations = {*equation, Expr::jet(0, {0, 0}) + Expr::jet(0, {1, 1}) - Expr::jet(1)};
  std::erase_if(pair.conditions, [&](const auto& condition) { return !domain.is_initial(condition.side); });
  bool has_simple_support = false;
  for (int side = 0; side < domain.sides_in_space(); ++side) {
    const std::vector<Expr> conditions = numerics::conditions_by_unknown(problem, side)[0];
    const auto deflection = conditions.size() == 2 ? as_assignment(conditions[0]) : std::nullopt;
    if (!deflection || deflection->jet.order() > 0) return std::nullopt;
    const bool is_clamped = order_of(conditions[1]) == 1;
    const auto second = is_clamped ? conditions[1] : moment_on(domain, side, deflection->value, conditions[1]);
    if (!second) return std::nullopt;
    pair.conditions.insert(pair.conditions.end(), {{side, conditions[0]}, {side, *second}});
    has_simple_support = has_simple_support || !is_clamped;
  }
  return has_simple_support ? std::optional(pair) : std::nullopt;
}

}  // namespace pdetrial::fem
