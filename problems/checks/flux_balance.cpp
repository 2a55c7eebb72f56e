#include <algorithm>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/features/adaptive_integral.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

/// Integrals of sources and inflows.
struct Balance {
  double net = 0;
  /// Of their absolute values.
  double gross = 0;
  double uncertainty = 0;

  void add(const Expr& density, const Region& region) {
    constexpr Index most_points = 200'000;
    constexpr double accuracy = 1e-8;
    const CellRules rules(region, features_in({density}, region));
    const auto pair = AdaptiveIntegral::gauss_pair(static_cast<int>((region.box().widths() > 0).count()));
    AdaptiveIntegral integral(rules, rules.cells(4), pair, [&](const Matrix& points) {
      return evaluate(std::vector{density, abs(density)}, points);
    });
    while (integral.uncertainty()[0] > accuracy * integral.value()[1] && integral.evaluations() < most_points &&
           integral.refine(Eigen::Vector2d(1, 0)))
      continue;
    net += integral.value()[0];
    gross += integral.value()[1];
    uncertainty += rules.features().complete ? integral.uncertainty()[0] : HUGE_VAL;
  }
};

/// Nothing unless the equation is div(k grad u) = f, and every condition gives its flux.
std::optional<Balance> balance_of(const Problem& problem) {
  const Domain& domain = problem.domain;
  const Expr& equation = problem.equations[0];
  if (has_jump_outside_a_derivative(equation, domain) || differentiates_a_jump(without_unknowns(equation)))
    return std::nullopt;
  const std::optional<Diffusion> diffusion = as_diffusion(equation, domain);
  if (!diffusion || !diffusion->reaction.is(0)) return std::nullopt;
  Balance balance;
  for (const auto& [side, residual] : problem.conditions) {
    const std::vector<Expr> normal = domain.normal(side);
    std::vector<Expr> conormal;
    std::vector<Expr> direction;
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      conormal.push_back(diffusion->conductivity[axis] * normal[axis]);
      direction.push_back(partial(residual, Expr::jet(0, {axis})));
    }
    const Expr alignment = pow(dot(conormal, direction), 2) / (dot(conormal, conormal) * dot(direction, direction));
    if (order_of(residual) != 1 ||
        !(evaluate(alignment, rule(Region(domain, side), {.per_axis = 16}).points).minCoeff() > 1 - 1e-12))
      return std::nullopt;
    balance.add(-without_unknowns(residual) * dot(conormal, direction) / dot(direction, direction),
                Region(domain, side));
  }
  balance.add(diffusion->source, Region(domain));
  return balance;
}

}  // namespace

double balance_tolerance(const Problem& problem) {
  const auto is_tabulated = [](const Expr& residual) { return without_unknowns(residual).has(Op::field); };
  const bool has_table = std::ranges::any_of(problem.equations, is_tabulated) ||
                         std::ranges::any_of(problem.conditions, is_tabulated, &Condition::residual);
  return has_table ? 1e-2 : 1e-6;
}

bool has_jump_outside_a_derivative(const Expr& equation, const Domain& domain) {
  const auto jumps_in_space = [&](const Expr& coefficient) {
    return std::ranges::any_of(find_all({coefficient}, Op::less), [&](const Expr& test) {
      const std::vector<Expr> axes = find_all({test}, Op::axis);
      return !test.has(Op::jet) && !axes.empty() && axes[0].index() != domain.time_axis();
    });
  };
  const auto is_second_in_space = [&](const Expr& e) {
    return std::ranges::any_of(jets_of(expand(e)), [&](const Expr& jet) {
      return jet.order() - count_along(jet.derivative(), domain.time_axis()) >= 2;
    });
  };
  std::vector<Expr> derivatives = jets_of(equation);
  std::ranges::copy(find_all({equation}, Op::diff), std::back_inserter(derivatives));
  return std::ranges::any_of(derivatives, [&](const Expr& derivative) {
    return is_second_in_space(derivative) && jumps_in_space(partial(equation, derivative));
  });
}

void check_pure_flux(const Case& subject) {
  const Problem& problem = subject.problem;
  if (problem.domain.has_time() || !is_linear(problem) || type_of(problem) != Type::elliptic ||
      !is_shift_invariant(problem, 0))
    return;
  const std::string& where = subject.equations[0].location;
  const auto balance = balance_of(problem);
  if (balance && std::abs(balance->net) > balance_tolerance(problem) * balance->gross + 3 * balance->uncertainty) {
    throw InputError(
        "{}: no solution exists: every side gives a flux, and the source does not balance the flux through the "
        "boundary (they differ by {:.3g})",
        where, std::abs(balance->net));
  }
  if (problem.constraints.empty()) {
    throw InputError(
        "{}: the solution is only defined up to a constant, since no term or condition has {} itself; pin it at a "
        "point with [[constraints]]",
        where, problem.unknowns[0]);
  }
}

}  // namespace pdetrial::problems
