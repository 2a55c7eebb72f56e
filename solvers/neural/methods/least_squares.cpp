// Methods that treat training as least squares.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/error.hpp"
#include "solvers/neural/methods/recipes.hpp"
#include "solvers/neural/methods/refinement.hpp"

namespace pdetrial::neural {

using solvers::Options;

namespace {

/// Steps between looks at the residual, and random points looked at for each Gauss point.
constexpr int look_every = 5;
constexpr int candidates_per_point = 12;
/// The weight of a drawn point beside a Gauss point's. They lie far closer together.
constexpr double drawn_weight = 0.02;

/// On a box, plays down the corners, where a solution is often singular.
Rule tapered(Rule rule, const Request& request) {
  for (int i = 0; const problems::Axis& axis : request.domain.axes) {
    const Eigen::ArrayXd unit = (rule.points.col(i++).array() - axis.lower) / axis.length();
    if (request.domain.is_box() && request.side == Request::inside) rule.weights.array() *= (unit * (1 - unit)).sqrt();
  }
  rule.weights /= rule.weights.sum();
  return rule;
}

Rule tapered_gauss_points(const Request& request) { return tapered(gauss_points(request), request); }

/// Now and then, looks at the residual on many random points. Where a front has slipped between the Gauss points, it
/// adds as many again, drawn where the residual is large. From then on it keeps replacing the oldest of those.
bool follow_fronts(const Training& training) {
  if (training.steps % look_every != 0 || training.progress > 0.97) return false;
  const int count = training.task.options.whole("points");
  const Request inside{training.task.problem.domain, Request::inside, count, training.random};
  const Rule before = training.objective.points(0);
  const Rule base = tapered_gauss_points(inside);
  const Index drawn_before = before.weights.size() - base.weights.size();
  if (drawn_before == 0 && training.steps % (4 * look_every) != 0) return false;  // all is well so far
  const Rule candidates =
      tapered(random_points({inside.domain, inside.side, candidates_per_point * count, training.random}), inside);
  const Vector shares = shares_of_loss(training, candidates);
  if (!shares.allFinite() || (drawn_before == 0 && shares.sum() < 10 * training.loss)) {
    training.objective.set_points(0, before);
    return false;
  }
  // Systematic sampling, in proportion to each point's share of the loss.
  const Index fresh = std::max<Index>(1, base.weights.size() / 8);
  std::vector<Index> rows;
  const double whole = shares.sum();
  for (double mass = training.random.uniform(); const Index row : std::views::iota(Index{0}, shares.size())) {
    mass += static_cast<double>(fresh) * shares[row] / whole;
    if (mass >= 1) rows.push_back(row);
    mass -= std::floor(mass);
  }
  const Index kept = std::min(drawn_before, base.weights.size());
  const Index total = base.weights.size() + kept + std::ssize(rows);
  Rule next{Matrix(total, inside.domain.dimension()), Vector(total)};
  next.points << base.points, before.points.bottomRows(kept), candidates.points(rows, Eigen::placeholders::all);
  next.weights << base.weights, before.weights.tail(kept) / before.weights.head(base.weights.size()).sum(),
      drawn_weight * candidates.weights(rows) * candidates_per_point;
  training.objective.set_points(0, next);
  return true;
}

/// Two layers learn fastest. Given time, a deeper network follows sharp fronts and goes on to lower errors.
void size_for_budget(const Problem& problem, Options& options) {
  const bool ample = options.find("max_seconds") >= 20;
  options.suggest("layers", ample ? 4.0 : 2.0);
  options.suggest("width", ample ? 14.0 : 20.0);
  if (ample && problem.domain.dimension() == 2) options.suggest("grid", 40.0);
}

}  // namespace

Recipe gauss_newton() {
  return {.name = "gauss-newton",
          .summary = "A small network with conditions built in, on Gauss points, trained by Levenberg-Marquardt",
          .defaults = {{"optimizer", "gauss-newton"}, {"layers", {}}, {"width", {}}},
          .complete = size_for_budget,
          .conditions = Conditions::linear_in_time,
          .sampler = tapered_gauss_points,
          .adapt = follow_fronts};
}

Recipe random_features() {
  return {.name = "random-features",
          .summary = "One hidden layer with fixed random weights; the output layer by least squares",
          .defaults = {{"layers", 1.0}, {"width", 400.0}},
          .steps = 30,
          .options = {solvers::Option::positive(
              "spread", 1.5, "hidden weights and biases are uniform within this bound, on inputs in [-1, 1]")},
          .sampler = gauss_points,
          .initial_weights =
              [](const Network& network, const Options& options, Random& random) {
                Vector weights = glorot_weights(network, random);
                for (Index i = 0; i < network.first_weight(1); ++i)
                  weights[i] = options.number("spread") * random.uniform(-1, 1);
                weights.tail(network.size() - network.first_weight(network.layers)).setZero();
                return weights;
              },
          .optimiser = [](const Network& network,
                          const Options&) { return make_least_squares(network.first_weight(network.layers)); }};
}

}  // namespace pdetrial::neural
