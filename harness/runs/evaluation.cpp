#include "harness/runs/evaluation.hpp"

#include <fmt/ranges.h>

#include "harness/scoring/differences.hpp"
#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::harness {
namespace {

using problems::Expr;
using problems::Problem;

/// A long step errs on a sharp solution, and a short one on a solution in single precision. Between them lie two steps
/// that agree best.
Vector differenced_well(const Problem& problem, const solvers::Solution& solution, const Matrix& points,
                        const Expr& jet) {
  constexpr double largest_doubt = 0.01;
  constexpr Index most_trial_points = 1000;
  const Index stride = 1 + points.rows() / most_trial_points;
  const Matrix trial_points = points(Eigen::seq(0, points.rows() - 1, stride), Eigen::placeholders::all);
  const double typical_size = problems::Scales(problem).size(jet) * std::sqrt(trial_points.rows());
  double least_doubt = HUGE_VAL;
  double best_step = 0;
  Vector before;
  for (int halvings = 4; halvings <= 14; ++halvings) {
    const double step = std::ldexp(1, -halvings);
    const Vector values = differenced(solution, problem, trial_points, {jet}, step);
    const double doubt =
        before.size() == 0 ? HUGE_VAL : (values - before).norm() / std::max(values.norm(), typical_size);
    if (doubt < least_doubt) {
      least_doubt = doubt;
      best_step = step;
    } else if (doubt > 8 * least_doubt) {
      break;  // rounding has taken over, and shorter steps may agree by chance
    }
    before = values;
  }
  if (!(least_doubt <= largest_doubt))
    throw InputError("{} cannot be had from this solution: it gives only values, and their differences do not settle",
                     name_of(jet, problem));
  return differenced(solution, problem, points, {jet}, best_step);
}

Matrix jets_at(const Problem& problem, const solvers::Solution& solution, const Matrix& points,
               const std::vector<Expr>& jets) {
  Matrix values(points.rows(), std::ssize(jets));
  if (values.size() == 0) return values;
  const int highest = solution.max_order_in_cells();
  const Expr& hardest = *std::ranges::max_element(jets, {}, &Expr::order);
  if (hardest.order() <= highest) return solution.evaluate(points, jets);
  if (highest > 0)
    throw InputError("this solution has derivatives up to order {}, and {} is of order {}", highest,
                     name_of(hardest, problem), hardest.order());
  for (Index j = 0; j < values.cols(); ++j)
    values.col(j) = jets[j].order() == 0 ? Vector(solution.evaluate(points, {jets[j]}))
                                         : differenced_well(problem, solution, points, jets[j]);
  return values;
}

}  // namespace

void require_columns(const problems::Domain& domain, const Matrix& points) {
  if (points.cols() == domain.dimension()) return;
  std::vector<std::string> names;
  for (const problems::Axis& axis : domain.axes) names.push_back(axis.name);
  throw InputError("each point needs {} coordinate(s), in the order {}; these have {}", domain.dimension(),
                   fmt::join(names, ", "), points.cols());
}

Matrix evaluate_solution(const problems::Case& subject, const solvers::Solution& solution, const Matrix& points,
                         const std::vector<std::string>& expressions) {
  const Problem& problem = subject.problem;
  require_columns(problem.domain, points);
  if (const auto row = first_row_outside(problem.domain, points, problems::given_points_slack))
    throw InputError("the point {} lies outside the domain", problem.domain.describe(points.row(*row)));
  std::vector<Expr> outputs = expressions.empty() ? solvers::values_of(problem.unknown_count()) : std::vector<Expr>();
  for (const std::string& text : expressions) outputs.push_back(expand(subject.parse(text)));
  const std::vector<Expr> jets = find_all(outputs, problems::Op::jet);
  Matrix values = jets_at(problem, solution, points, jets);
  if (outputs == jets) return values;

  std::vector<Expr> inputs = problems::axes_up_to(points.cols());
  inputs.insert(inputs.end(), jets.begin(), jets.end());
  Matrix table(points.rows(), std::ssize(inputs));
  table.leftCols(points.cols()) = points;
  table.rightCols(values.cols()) = values;
  return problems::Program(outputs, inputs)(table);
}

}  // namespace pdetrial::harness
