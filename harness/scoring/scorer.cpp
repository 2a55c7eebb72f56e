#include "harness/scoring/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problems/geometry/region.hpp"

namespace pdetrial::harness {
namespace {

using results::Caveat;

/// An error is `unresolved` unless it is within a tenth of the true one.
constexpr double largest_share_in_doubt = 1.0 / 11;
/// It is `rounding` within this factor of the method's estimate of that, or of the last digits.
constexpr double rounding_margin = 20;
constexpr double last_digits = 1e-15;
/// A run that no step improves is `unconverged` above this scaled residual.
constexpr double largest_residual_at_a_stall = 1e-10;

/// The unknown with the largest relative error.
std::optional<int> worst_of(const Answer::Errors& errors) {
  const auto worst =
      std::ranges::max_element(errors, {}, [](const auto& norms) { return norms ? norms->relative_l2 : -1; });
  return *worst ? std::optional<int>(worst - errors.begin()) : std::nullopt;
}

/// Another unknown may truly be the worst, if it is less certain.
Norms headline_of(const Answer::Errors& errors, int worst) {
  Norms headline = *errors[worst];
  for (const std::optional<Norms>& norms : errors) {
    if (norms)
      headline.uncertainty =
          std::max(headline.uncertainty, norms->relative_l2 + norms->uncertainty - headline.relative_l2);
  }
  return headline;
}

results::ErrorNorms as_stored(const Norms& norms) {
  return {norms.l2,  norms.relative_l2, norms.uncertainty,   norms.rms * norms.rms,
          norms.rms, norms.max,         norms.reference_rms, norms.scale};
}

void add_caveat(Scored& scores, Caveat kind, std::string reason = {}) {
  scores.caveats.push_back(kind);
  if (!reason.empty()) scores.reasons.push_back(std::move(reason));
}

void judge_convergence(const solvers::Outcome& outcome, Scored& scores) {
  const bool stalled = outcome.termination == solvers::Termination::stalled;
  const std::optional<double> residual = scores.residual.scaled;
  if (!residual || *residual <= (stalled ? largest_residual_at_a_stall : largest_converged_residual)) return;
  add_caveat(scores, Caveat::unconverged,
             fmt::format("{}: the scaled residual is {:.1e} on points that training never saw",
                         stalled ? "stalled" : "not converged", *residual));
}

void judge_error(const solvers::Outcome& outcome, Scored& scores) {
  if (!scores.reference)
    return add_caveat(scores, Caveat::unresolved, "no reference could be computed, so the error is not known");
  for (const auto& [name, unknown] : *scores.errors) {
    if (!unknown.unbounded) continue;
    scores.reasons.push_back(fmt::format("{} has no finite L2 norm, and is left out of the error", name));
    if (!scores.has(Caveat::unbounded)) add_caveat(scores, Caveat::unbounded);
  }
  if (!scores.error.relative_l2) return;
  const double error = *scores.error.relative_l2;
  if (scores.error.uncertainty > std::max(largest_share_in_doubt * error, last_digits))
    add_caveat(scores, Caveat::unresolved);
  if (error < rounding_margin * std::max(outcome.rounding.value_or(0), last_digits))
    add_caveat(scores, Caveat::rounding,
               outcome.rounding ? "rounding dominates the error; a finer grid will not lower it" : "");
}

}  // namespace

Scorer::Scorer(const problems::Case& subject, const Preparation& preparation)
    : subject_(subject),
      preparation_(preparation),
      answer_(subject, preparation_),
      residuals_(subject.problem, answer_.rule()) {
  const problems::Domain& domain = subject.problem.domain;
  const Matrix nodes = grid_nodes(domain, std::array{257, 41, 13, 7}.at(domain.dimension() - 1));
  lookouts_.resize(nodes.rows() + answer_.rule().points.rows(), domain.dimension());
  lookouts_ << nodes, answer_.rule().points;
}

Values Scorer::values_of(const solvers::Solution& solution) const {
  return [&solution, unknowns = solvers::values_of(subject_.problem.unknown_count())](const Matrix& points) {
    Matrix values = solution.evaluate(points, unknowns);
    if (!std::isfinite(values.squaredNorm()))
      throw solvers::RunError(solvers::Status::diverged, "the solution is not finite");
    return values;
  };
}

std::optional<double> Scorer::rough_error(const solvers::Solution& solution) const {
  if (!answer_.source()) return std::nullopt;
  const std::vector<problems::Expr> unknowns = solvers::values_of(subject_.problem.unknown_count());
  const Answer::Errors errors =
      answer_.rough_errors_of([&](const Matrix& points) { return solution.evaluate(points, unknowns); });
  const std::optional<int> worst = worst_of(errors);
  return worst ? std::optional(errors[*worst]->relative_l2) : std::nullopt;
}

void Scorer::add_errors(const Values& solution, int grid, Scored& scores) const {
  constexpr double most_nodes = 5e6;
  const Answer::Errors errors = answer_.errors_of(solution);
  scores.errors.emplace();
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t k = 0; k < errors.size(); ++k) {
    results::UnknownError& stored = (*scores.errors)[subject_.problem.unknowns[k]];
    stored.unbounded = !errors[k];
    if (!errors[k]) continue;
    stored = {as_stored(*errors[k])};
    squared_error += std::pow(errors[k]->rms, 2);
    squared_size += std::pow(errors[k]->reference_rms, 2);
  }
  const std::optional<int> worst = worst_of(errors);
  if (!worst) return;
  scores.error = {as_stored(headline_of(errors, *worst))};
  if (squared_size > 0) scores.error.pooled_relative_l2 = std::sqrt(squared_error / squared_size);
  const problems::Domain& domain = subject_.problem.domain;
  if (subject_.reference || grid < 2 || std::pow(grid, domain.dimension()) > most_nodes) return;
  if (const Matrix nodes = grid_nodes(domain, grid); nodes.rows() > 0)
    scores.error.nodal_rms = answer_.difference_from(solution)(nodes).col(*worst).norm() / std::sqrt(nodes.rows());
}

void Scorer::add_lift(const solvers::Solution& solution, Scored& scores) const {
  constexpr double rounding_level = 1e-12;
  const std::vector<solvers::BuiltIn> forms = solution.built_in();
  if (forms.empty()) return;
  const problems::Reference& table = answer_.table();
  std::vector<problems::Expr> lifts;
  std::vector<problems::Expr> with_best_constant;
  for (Index k = 0; const auto& [lift, multiplier] : forms) {
    const Vector factor = evaluate(multiplier, table.points);
    const double constant = factor.dot(table.values.col(k++) - evaluate(lift, table.points)) / factor.squaredNorm();
    lifts.push_back(lift);
    with_best_constant.push_back(lift + constant * multiplier);
  }
  const auto errors_of = [&](const std::vector<problems::Expr>& functions) {
    return answer_.rough_errors_of([&](const Matrix& points) { return evaluate(functions, points); });
  };
  const auto solves = [&](const std::optional<Norms>& error) {
    return error && error->relative_l2 <= std::clamp(scores.reference->error, rounding_level, 1e-9);
  };
  const Answer::Errors alone = errors_of(lifts);
  if (const std::optional<int> worst = worst_of(alone)) scores.error.lift = alone[*worst]->relative_l2;
  if (std::ranges::all_of(alone, solves)) {
    add_caveat(scores, Caveat::lift);
  } else if (std::ranges::all_of(errors_of(with_best_constant), solves)) {
    add_caveat(scores, Caveat::constant);
  }
}

bool Scorer::is_at_unstable_root(const Values& solution) const {
  constexpr double nearness = 0.01;
  if (preparation_.unstable_root.empty()) return false;
  const Matrix& points = answer_.rule().points;
  const auto root = Eigen::RowVectorXd::Map(preparation_.unstable_root.data(), std::ssize(preparation_.unstable_root));
  const auto distances = [&](const Matrix& values) -> Eigen::ArrayXd {
    return (values.rowwise() - root).cwiseAbs().colwise().maxCoeff();
  };
  // Near, beside the distance of the answer from it, or else beside the unknowns' typical sizes.
  const problems::Scales scales(subject_.problem);
  Eigen::ArrayXd sizes =
      Eigen::ArrayXd::NullaryExpr(root.size(), [&](Index k) { return scales.size(static_cast<int>(k)); });
  if (const std::optional<Matrix> answer = answer_.at(points))
    sizes = (distances(*answer) > 1e-8 * sizes).select(distances(*answer), sizes);
  return (distances(solution(points)) < nearness * sizes).all();
}

Scored Scorer::score(const solvers::Outcome& outcome, bool is_classical, int grid) const {
  const solvers::Solution& solution = *outcome.solution;
  const Values values = values_of(solution);
  Scored scores;
  scores.reference = answer_.source();
  scores.solution_max = values(lookouts_).lpNorm<Eigen::Infinity>();
  // A classical method solves its discrete equations, or fails. Its residual between nodes says nothing of that.
  scores.residual = residuals_.measure(solution, !is_classical);
  if (scores.reference) add_errors(values, grid, scores);
  judge_convergence(outcome, scores);
  judge_error(outcome, scores);
  if (is_at_unstable_root(values))
    add_caveat(scores, Caveat::trivial, "this is the trivial root, which is unstable; give a guess to find another");
  if (scores.reference) add_lift(solution, scores);
  return scores;
}

}  // namespace pdetrial::harness
