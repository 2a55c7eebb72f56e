#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {
namespace {

using solvers::unsupported;

/// The coefficients of -div(k grad u) + c u + g = 0, with k positive.
struct Energy {
  Expr k;
  Expr c;
  Expr g;
  double mean_k;
};

Energy energy_of(const Problem& problem) {
  const Domain& domain = problem.domain;
  constexpr const char* form =
      "only -div(k grad u) + c u = f, with k > 0 and c >= 0 and no time, has the energy that it minimises";
  if (domain.has_time() || problem.unknown_count() > 1 || !is_linear(problem) || space_order(problem) != 2)
    unsupported(form);
  const auto diffusion = as_diffusion(problem.equations[0], domain);
  if (!diffusion) unsupported(form);
  const Matrix points = rule(problems::Region(domain), {.per_axis = 7}).points;
  const Matrix by_axis = evaluate(diffusion->conductivity, points);
  const double sign = by_axis.mean() > 0 ? 1 : -1;
  const Vector ks = sign * by_axis.col(0);
  const Energy energy{sign * diffusion->conductivity[0], -sign * diffusion->reaction, -sign * diffusion->source,
                      ks.mean()};
  const bool is_isotropic = (by_axis.colwise() - by_axis.col(0)).norm() <= 1e-10 * ks.norm();
  if (!is_isotropic || energy.k.may_jump() || !(ks.minCoeff() > 0) || !(evaluate(energy.c, points).minCoeff() >= 0))
    unsupported(form);
  return energy;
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
  const Matrix points = rule(problems::Region(domain, condition.side), {.per_axis = 5}).points;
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
  const auto [k, c, g, mean_k] = energy_of(problem);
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
    const double area_per_volume = rule(problems::Region(domain, condition.side), {.per_axis = 8}).weights.sum() /
                                   rule(problems::Region(domain), {.per_axis = 16}).weights.sum();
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
                const Expr k = energy_of(problem).k;
                for (const problems::Condition& condition : problem.conditions) {
                  if (order_of(condition.residual) > 0) boundary_energy(condition, problem.domain, k);
                }
              },
          .loss = energy_terms,
          .fresh_points = true};
}

}  // namespace pdetrial::neural
