#include <algorithm>
#include <numeric>

#include "solvers/neural/methods/recipes.hpp"
#include "solvers/neural/methods/refinement.hpp"

namespace pdetrial::neural {
namespace {

constexpr int refinements = 10;
constexpr int candidates_per_point = 50;

/// Starts from half of the points. At each tenth of the training it adds the candidates with the largest residuals,
/// so that it ends with as many points as `pinn` has.
bool refine(const Training& training) {
  Objective& objective = training.objective;
  const Index total = training.task.options.whole("points");
  const auto round = static_cast<Index>(training.progress * (refinements + 1));
  const Index wanted = (total + 1) / 2 + total / 2 * round / refinements;
  if (wanted == objective.count(0)) return false;
  const Matrix kept = objective.points(0).points.topRows(std::min(wanted, objective.count(0)));
  const Index added = wanted - kept.rows();
  Matrix points(wanted, kept.cols());
  points.topRows(kept.rows()) = kept;
  if (added > 0) {
    const Rule candidates = random_points({training.task.problem.domain, Request::inside,
                                           static_cast<int>(added * candidates_per_point), training.random});
    const Vector shares = shares_of_loss(training, candidates);
    std::vector<Index> order(shares.size());
    std::iota(order.begin(), order.end(), 0);
    if (shares.allFinite()) std::ranges::stable_sort(order, std::greater(), [&](Index i) { return shares[i]; });
    order.resize(added);
    points.bottomRows(added) = candidates.points(order, Eigen::placeholders::all);
  }
  objective.set_points(0, equally_weighted(points));
  return true;
}

}  // namespace

Recipe pinn() {
  return {.name = "pinn",
          .summary = "A physics-informed network: penalties, fixed random points, Adam and then L-BFGS",
          .defaults = {{"lbfgs_steps", 2000.0}},
          .steps = 5000};
}

Recipe pinn_rar() {
  Recipe recipe = pinn();
  recipe.name = "pinn-rar";
  recipe.summary = "pinn with residual-based refinement: half of its points go where the residual is largest";
  recipe.adapt = refine;
  return recipe;
}

}  // namespace pdetrial::neural
