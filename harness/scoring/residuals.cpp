#include "harness/scoring/residuals.hpp"

#include <algorithm>

#include "harness/scoring/differences.hpp"
#include "problems/analysis.hpp"
#include "problems/features/cell_rules.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::harness {
namespace {

using problems::Domain;
using problems::Expr;
using problems::Rule;

/// Of each condition beside an equation, as the neural methods weigh them by default.
constexpr double condition_weight = 10;

Rule normalised(Rule rule) {
  rule.weights /= rule.weights.sum();
  return rule;
}

int highest_order(const std::vector<Expr>& relations) {
  int order = 0;
  for (const Expr& relation : relations) order = std::max(order, order_of(relation));
  return order;
}

/// `values` has a column for each of `jets`.
Vector mean_squares(const std::vector<Expr>& relations, const Rule& rule, const std::vector<Expr>& jets,
                    const Matrix& values) {
  return Vector::NullaryExpr(std::ssize(relations), [&](Index i) {
    return rule.weights.dot(evaluate(relations[i], rule.points, jets, values).cwiseAbs2());
  });
}

/// A few of a rule's points. On a shape, only those around which differences of this order stay inside.
Rule thinned(const Rule& rule, const Domain& domain, int order, double step_share) {
  constexpr Index most_points = 200;
  const Index count = rule.weights.size();
  std::vector<Index> rows;
  for (Index i = 0; i < std::min(count, most_points); ++i) {
    // By the golden ratio, which keeps in step with no rule's pattern.
    const double share = std::fmod(0.618034 * static_cast<double>(i + 1), 1);
    rows.push_back(count <= most_points ? i : static_cast<Index>(share * static_cast<double>(count)));
  }
  if (!domain.is_box() && order > 0) {
    std::erase_if(rows, [&](Index row) {
      return !domain.contains(rule.points.row(row).head(domain.space_dimension()), -(order + 1) * step_share);
    });
  }
  return normalised({rule.points(rows, Eigen::placeholders::all), rule.weights(rows)});
}

}  // namespace

ResidualMeter::ResidualMeter(const problems::Problem& problem, const Rule& inside) : problem_(problem) {
  const Domain& domain = problem.domain;
  const problems::Scales scales(problem);
  const auto add = [&](const std::vector<Expr>& relations, const Rule& rule, double weight) {
    Place& place = places_.emplace_back(std::vector<Expr>(), normalised(rule), Vector(std::ssize(relations)));
    for (Index i = 0; const Expr& relation : relations) {
      const double size =
          scales.size_of_terms({place.relations.emplace_back(expand(relation)), place.rule.points, place.rule.weights});
      place.scaling[i++] = weight / (size > 0 ? size * size : 1);
    }
  };
  add(problem.equations, inside, 1);
  const int pieces = domain.sides.size() > 12 ? 1 : std::array{1, 8, 4, 2}.at(domain.dimension() - 1);
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const std::vector<Expr> conditions = problem.conditions_on(side);
    if (conditions.empty()) continue;
    const problems::Region region(domain, side);
    const problems::CellRules rules(region, features_in(conditions, region));
    add(conditions, rules.rule(rules.cells(pieces), problems::gauss(domain.dimension() <= 2 ? 6 : 4)),
        condition_weight);
    ++sides_;
  }
  for (const problems::Constraint& constraint : problem.constraints) {
    const auto [residual, points, weights] = sampled(domain, constraint);
    add({residual}, {points, weights}, condition_weight);
  }
}

results::Residuals ResidualMeter::measure(const solvers::Solution& solution, bool with_scaled) const {
  results::Residuals result{.conditions = 0.0, .scaled = 0.0};
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const auto& [relations, rule, scaling] = places_[i];
    const bool is_side = i >= 1 && i <= sides_;
    if (highest_order(relations) > solution.max_order()) {
      result.scaled.reset();
      if (is_side) result.conditions.reset();
      continue;
    }
    const std::vector<Expr> jets = find_all(relations, problems::Op::jet);
    const Vector squares = mean_squares(relations, rule, jets, solution.evaluate(rule.points, jets));
    if (i == 0) result.equations = squares.mean();
    if (is_side && result.conditions)
      *result.conditions += squares.sum() / static_cast<double>(problem_.conditions.size());
    if (result.scaled) *result.scaled += scaling.dot(squares);
  }
  if (!with_scaled) result.scaled.reset();
  if (with_scaled && !result.scaled) result.scaled = scaled_by_differences(solution);
  return result;
}

double ResidualMeter::scaled_by_differences(const solvers::Solution& solution) const {
  double total = 0;
  for (const auto& [relations, rule, scaling] : places_) {
    const std::vector<Expr> jets = find_all(relations, problems::Op::jet);
    const int order = highest_order(relations);
    double least = HUGE_VAL;
    // A long step errs on a sharp solution, and a short one on a solution in single precision.
    for (const double step_share : {1.0 / 64, 1.0 / 16, 1.0 / 256, 1.0 / 2048}) {
      const Rule few = thinned(rule, problem_.domain, order, step_share);
      if (few.weights.size() == 0) continue;
      least = std::min(least, scaling.dot(mean_squares(relations, few, jets,
                                                       differenced(solution, problem_, few.points, jets, step_share))));
      if (order == 0 || least < 1e-3 * largest_converged_residual) break;
    }
    if (std::isfinite(least)) total += least;
  }
  return total;
}

}  // namespace pdetrial::harness
