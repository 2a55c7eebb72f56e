#include "harness/scoring/scorer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "problems/calculus.hpp"

namespace pdetrial::harness {
namespace {

using problems::Domain;
using problems::Expr;
using problems::Rule;

/// An error must be this many times the reference's own, or rounding's, to be the method's.
constexpr double clear_margin = 5;
constexpr double rounding_level = 1e-12;

/// One Gauss rule along each whole axis lines up with no grid, so no method is caught at its best or worst points.
int points_per_axis(const Domain& domain) { return std::array{509, 97, 27, 12}.at(domain.dimension() - 1); }

/// The rule, and then points of weight zero on each side and at the final time.
Rule with_boundary(Rule rule, const Domain& domain) {
  const auto append = [&](const Matrix& points) {
    const Index count = rule.points.rows() + points.rows();
    rule.points.conservativeResize(count, Eigen::NoChange);
    rule.points.bottomRows(points.rows()) = points;
    rule.weights.conservativeResizeLike(Vector::Zero(count));
  };
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const bool many = domain.sides.size() > 12 && !domain.is_initial(side);
    Matrix points = side_rule(domain, side, many ? 5 : points_per_axis(domain) / 2, problems::uniform).points;
    append(points);
    if (!domain.is_initial(side)) continue;
    points.rightCols(1).setConstant(domain.axes.back().upper);
    append(points);
  }
  return rule;
}

Json worst_of(const std::vector<Json>& errors) {
  return std::ranges::max(errors, {}, [](const Json& error) {
    return std::pair(results::number(error, "relative_l2"), results::number(error, "rms"));
  });
}

/// The weighted sum of squares of some expressions in the solution; nothing where it lacks their derivatives.
std::optional<double> sum_of_squares(const std::vector<Expr>& expressions, const solvers::Solution& solution,
                                     const Rule& rule) {
  if (std::ranges::any_of(expressions, [&](const Expr& e) { return order_of(e) > solution.max_order(); }))
    return std::nullopt;
  const std::vector<Expr> jets = find_all(expressions, problems::Op::jet);
  const Matrix values = solution.evaluate(rule.points, jets);
  double sum = 0;
  for (const Expr& expression : expressions)
    sum += rule.weights.dot(evaluate(expression, rule.points, jets, values).cwiseAbs2());
  return sum / rule.weights.sum();
}

}  // namespace

Scorer::Scorer(const problems::Case& subject)
    : subject_(subject),
      unknowns_(solvers::values_of(subject.problem.unknown_count())),
      rule_(interior_rule(subject.problem.domain, points_per_axis(subject.problem.domain))),
      reference_(subject.reference) {
  if (reference_) return;
  if (subject.exact.empty()) computed_ = compute_reference(subject, rule_);
  const auto [points, weights] = with_boundary(rule_, subject.problem.domain);
  if (const auto values = answer_at(points)) {
    // An exact solution may have no value at a corner.
    std::vector<Index> rows;
    for (Index row = 0; row < points.rows(); ++row) {
      if (weights[row] > 0 || values->row(row).allFinite()) rows.push_back(row);
    }
    const auto all = Eigen::placeholders::all;
    reference_ = {points(rows, all), weights(rows), (*values)(rows, all), computed_ ? computed_->error : 0};
  }
}

std::optional<Matrix> Scorer::answer_at(const Matrix& points) const {
  if (!subject_.exact.empty()) return evaluate(subject_.exact, points);
  return computed_ ? std::optional(computed_->solution->evaluate(points, unknowns_)) : std::nullopt;
}

std::vector<Json> Scorer::errors_of(const Matrix& values) const {
  const auto& [points, given_weights, answers, own_error] =
      reference_.value();  // NOLINT(bugprone-unchecked-optional-access)
  const Vector weights = given_weights.size() > 0 ? given_weights : Vector::Ones(points.rows());
  std::vector<Json> errors;
  for (Index k = 0; k < values.cols(); ++k) {
    const Vector difference = values.col(k) - answers.col(k);
    const double squared = weights.dot(difference.cwiseAbs2());
    const double size = weights.dot(answers.col(k).cwiseAbs2());
    errors.push_back({{"l2", given_weights.size() > 0 ? Json(std::sqrt(squared)) : Json()},
                      {"relative_l2", size > 0 ? Json(std::sqrt(squared / size)) : Json()},
                      {"mse", squared / weights.sum()},
                      {"rms", std::sqrt(squared / weights.sum())},
                      {"max", difference.lpNorm<Eigen::Infinity>()},
                      {"reference_rms", std::sqrt(size / weights.sum())}});
  }
  return errors;
}

Json Scorer::relative_error(const solvers::Solution& solution) const {
  return reference_ ? worst_of(errors_of(solution.evaluate(reference_->points, unknowns_)))["relative_l2"] : Json();
}

Json Scorer::residuals_of(const solvers::Solution& solution) const {
  const problems::Problem& problem = subject_.problem;
  std::vector<Expr> equations;
  equations.reserve(problem.equations.size());
  for (const Expr& equation : problem.equations) equations.push_back(expand(equation));
  Json residuals{{"mse", nullptr}, {"conditions", nullptr}};
  if (const auto sum = sum_of_squares(equations, solution, rule_)) residuals["mse"] = *sum / problem.unknown_count();
  double total = 0;
  for (int side = 0; side < std::ssize(problem.domain.sides); ++side) {
    const std::vector<Expr> conditions = problem.conditions_on(side);
    if (conditions.empty()) continue;
    const auto sum =
        sum_of_squares(conditions, solution, side_rule(problem.domain, side, points_per_axis(problem.domain) / 2));
    if (!sum) return residuals;
    total += *sum;
  }
  residuals["conditions"] = total / std::max(1.0, static_cast<double>(problem.conditions.size()));
  return residuals;
}

void Scorer::score_lift(const solvers::Solution& solution, Json& scores) const {
  const std::vector<solvers::BuiltIn> forms = solution.built_in();
  if (forms.empty() || !reference_) return;
  Matrix lifts(reference_->points.rows(), std::ssize(forms));
  Matrix with_best_constant = lifts;
  for (Index k = 0; k < lifts.cols(); ++k) {
    lifts.col(k) = evaluate(forms[k].lift, reference_->points);
    const Vector multiplier = evaluate(forms[k].multiplier, reference_->points);
    with_best_constant.col(k) =
        lifts.col(k) + multiplier.dot(reference_->values.col(k) - lifts.col(k)) / multiplier.squaredNorm() * multiplier;
  }
  const auto solves = [&](const Json& error) {
    return error.at("rms") <=
           std::max(rounding_level, std::min(reference_->error, 1e-9)) * error.at("reference_rms").get<double>();
  };
  const std::vector<Json> alone = errors_of(lifts);
  scores["error"]["lift"] = worst_of(alone)["relative_l2"];
  if (std::ranges::all_of(alone, solves)) {
    scores["caveats"].push_back("lift");
  } else if (std::ranges::all_of(errors_of(with_best_constant), solves)) {
    scores["caveats"].push_back("constant");
  }
}

Json Scorer::score(const solvers::Outcome& outcome, int grid) const {
  const solvers::Solution& solution = *outcome.solution;
  const Domain& domain = subject_.problem.domain;
  const Matrix values = solution.evaluate(reference_ ? reference_->points : rule_.points, unknowns_);
  if (!values.allFinite() || !std::isfinite(values.squaredNorm()))
    throw solvers::RunError(solvers::Status::diverged, "the solution is not finite");
  Json scores{{"residual", residuals_of(solution)},
              {"caveats", Json::array()},
              {"solution_max", values.lpNorm<Eigen::Infinity>()}};
  if (outcome.message.starts_with("not converged") || outcome.message.starts_with("stalled"))
    scores["caveats"].push_back("unconverged");
  if (!reference_) return scores;

  scores["reference"] = {{"kind", !subject_.exact.empty() ? "exact"
                                  : computed_             ? "computed"
                                                          : "file"},
                         {"error", reference_->error}};
  if (computed_) scores["reference"]["origin"] = computed_->origin;
  const std::vector<Json> errors = errors_of(values);
  const Json worst = worst_of(errors);
  double squared = 0;
  double size = 0;
  for (std::size_t k = 0; k < errors.size(); ++k) {
    scores["errors"][subject_.problem.unknowns[k]] = errors[k];
    squared += errors[k].at("mse").get<double>();
    size += std::pow(errors[k].at("reference_rms").get<double>(), 2);
  }
  Json& error = scores["error"] = worst;
  error["pooled_relative_l2"] = size > 0 ? Json(std::sqrt(squared / size)) : Json();
  if (!subject_.reference && std::pow(grid, domain.dimension()) <= 5e6) {
    const Matrix nodes = grid_nodes(domain, grid);
    const auto k = std::ranges::find(errors, worst) - errors.begin();
    const Matrix answers = answer_at(nodes).value_or(Matrix());
    if (nodes.rows() > 0)
      error["nodal_rms"] = (solution.evaluate(nodes, {unknowns_[k]}) - answers.col(k)).norm() / std::sqrt(nodes.rows());
  }
  if (const auto relative = results::number(worst, "relative_l2")) {
    if (*relative < clear_margin * reference_->error) scores["caveats"].push_back("unresolved");
    if (outcome.rounding && *relative < 4 * clear_margin * *outcome.rounding) scores["caveats"].push_back("rounding");
  }
  score_lift(solution, scores);
  return scores;
}

}  // namespace pdetrial::harness
