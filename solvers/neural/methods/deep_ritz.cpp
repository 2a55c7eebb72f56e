#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/error.hpp"
#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {
namespace {

using solvers::unsupported;

/// An equation as -div(k grad u) + c u + g = 0, with k positive.
struct Diffusion {
  Expr k;
  Expr c;
  Expr g;
  double mean_k;
};

Diffusion diffusion_of(const Problem& problem) {
  const Domain& domain = problem.domain;
  constexpr const char* form =
      "only -div(k grad u) + c u = f, with k > 0 and c >= 0 and no time, has the energy that it minimises";
  if (domain.has_time() || problem.unknown_count() > 1 || !is_linear(problem) || space_order(problem) != 2)
    unsupported(form);
  const Matrix points = interior_rule(domain, 7).points;
  Expr equation = expand(problem.equations[0]);
  if (evaluate(partial(equation, Expr::jet(0, {0, 0})), points).mean() > 0) equation = -equation;
  const Expr k = -partial(equation, Expr::jet(0, {0, 0}));
  const Vector ks = evaluate(k, points);
  Expr rest = equation;
  for (int axis = 0; axis < domain.dimension(); ++axis) rest += differentiate(k * Expr::jet(0, {axis}), axis);
  for (const Expr& jet : jets_of(rest)) {
    const double size = ks.norm() * std::pow(domain.axes[0].length(), jet.order() - 2);
    if (jet.order() > 0 && !(evaluate(partial(rest, jet), points).norm() <= 1e-10 * size)) unsupported(form);
  }
  const Expr c = partial(equation, Expr::jet(0));
  if (k.may_jump() || !(ks.minCoeff() > 0) || !(evaluate(c, points).minCoeff() >= 0)) unsupported(form);
  return {k, c, without_unknowns(equation), ks.mean()};
}

/// For `a u_n + b u + d = 0`, the boundary energy whose natural condition it is.
Expr boundary_energy(const problems::Condition& condition, const Domain& domain, const Expr& k) {
  const std::vector<Expr> normal = domain.normal(condition.side);
  const Expr u = Expr::jet(0);
  std::vector<Expr> direction;
  direction.reserve(domain.dimension());
  for (int axis = 0; axis < domain.dimension(); ++axis)
    direction.push_back(partial(condition.residual, Expr::jet(0, {axis})));
  const Expr a = dot(direction, normal);
  const Matrix points = side_rule(domain, condition.side, 5).points;
  if (order_of(condition.residual) != 1 ||
      !(evaluate(a * a / dot(direction, direction), points).minCoeff() > 1 - 1e-10) ||
      !(evaluate(partial(condition.residual, u) / a, points).minCoeff() >= 0)) {
    unsupported("each condition must give u, or u_n + b u with b >= 0");
  }
  return k / a * (partial(condition.residual, u) * u / 2 + without_unknowns(condition.residual)) * u;
}

std::vector<Term> energy_terms(const LossContext& context) {
  const Problem& problem = context.problem;
  const Domain& domain = problem.domain;
  const auto [k, c, g, mean_k] = diffusion_of(problem);
  const Expr u = Expr::jet(0);
  Expr density = (c * u / 2 + g) * u;
  double steepest = 0;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    density += k * pow(Expr::jet(0, {axis}), 2) / 2;
    steepest = std::max(steepest, context.scales.size(Expr::jet(0, {axis})));
  }
  const double unit = mean_k * steepest * steepest;
  std::vector<Term> terms{{.expressions = {density / unit}, .squared = false}};

  Trial values_only = context.trial;
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    const problems::Condition& condition = problem.conditions[i];
    if (order_of(condition.residual) == 0) continue;
    values_only.built_in[i] = true;
    const double area_per_volume =
        side_rule(domain, condition.side, 8).weights.sum() / interior_rule(domain, 16).weights.sum();
    terms.push_back({.side = condition.side,
                     .expressions = {area_per_volume / unit * boundary_energy(condition, domain, k)},
                     .squared = false});
  }
  std::ranges::move(penalty_terms({problem, context.scales, values_only, context.options}), std::back_inserter(terms));
  return terms;
}

}  // namespace

Recipe deep_ritz() {
  return {.name = "deep-ritz",
          .summary = "The deep Ritz method: the energy on fresh random points, with a penalty on given values",
          .defaults = {{"penalty", 100.0}},
          .complete =
              [](const Problem&, solvers::Options& options) {
                if (options.is("optimizer", "gauss-newton"))
                  throw InputError("gauss-newton needs a sum of squares, and deep-ritz minimises an energy");
                if (options.is("optimizer", "adam")) options.suggest("batch", 512.0);
              },
          .require_support =
              [](const Problem& problem, const solvers::Options&) {
                const Expr k = diffusion_of(problem).k;
                for (const problems::Condition& condition : problem.conditions) {
                  if (order_of(condition.residual) > 0) boundary_energy(condition, problem.domain, k);
                }
              },
          .loss = energy_terms,
          .fresh_points = true};
}

}  // namespace pdetrial::neural
