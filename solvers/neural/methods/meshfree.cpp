#include <cmath>

#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {
namespace {

using solvers::Option;

/// The mean of |r|^P, as a sum of squares so that every optimiser can take it.
std::vector<Term> p_norm_terms(const LossContext& context) {
  std::vector<Term> terms = residual_terms(context);
  const double p = context.options.number("norm");
  for (Term& term : terms) {
    for (Expr& residual : term.expressions) residual *= pow(residual * residual + 1e-200, (p - 2) / 4);
  }
  return terms;
}

}  // namespace

Recipe meshfree() {
  Option norm = Option::positive("norm", 2.0, "P in the P-norm of the residuals");
  norm.lowest = 1;
  return {
      .name = "meshfree",
      .summary = "The mesh-free paper's sigmoid network on grid points, with a lift from the boundary data",
      .defaults =
          {{"activation", "sigmoid"}, {"optimizer", "gauss-newton"}, {"layers", 2.0}, {"width", 16.0}, {"grid", {}}},
      .steps = 1000,  // sigmoid networks this small are still gaining digits after the usual few hundred
      .options = {norm, Option::word("lift", {"boundary", "exact"},
                                     "exact hands over the exact solution, as the paper does; such runs are labelled")},
      .conditions = Conditions::linear_in_time,
      .loss = p_norm_terms,
      .reported_loss =
          [](double mean, const solvers::Options& options, const solvers::PointCounts& points) {
            return std::pow(mean * static_cast<double>(points.interior), 1 / options.number("norm"));
          },
      .sampler = grid_points,
      .initial_weights =
          [](const Network& network, const solvers::Options&, Random& random) {
            return Vector(Vector::NullaryExpr(network.size(), [&] { return random.uniform(-0.5, 0.5); }));
          }};
}

}  // namespace pdetrial::neural
