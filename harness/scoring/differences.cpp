#include "harness/scoring/differences.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::harness {
namespace {

using problems::Domain;
using problems::Expr;
using problems::Rule;

/// The points and weights of a difference for a derivative at a point. It keeps within the domain's box.
Rule difference_at(const Domain& domain, const Vector& point, const problems::Derivative& derivative,
                   double step_share) {
  std::vector<Rule> lines;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const problems::Axis& range = domain.axes[axis];
    const int order = problems::count_along(derivative, axis);
    const int count = order == 0 ? 1 : (order + 1) / 2 * 2 + 3;
    const double width = (count - 1) * step_share * range.length();
    const double first = std::clamp(point[axis] - width / 2, range.lower, range.upper - width);
    Rule& line = lines.emplace_back(problems::uniform(count, first, first + width));
    numerics::lagrange_weights(std::span(line.points.data(), count), point[axis], order,
                               std::span(line.weights.data(), count));
  }
  return product(lines);
}

}  // namespace

Matrix differenced(const solvers::Solution& solution, const problems::Problem& problem, const Matrix& points,
                   const std::vector<Expr>& jets, double step_share) {
  std::vector<Rule> differences;
  for (const Expr& jet : jets) {
    for (const auto& point : points.rowwise())
      differences.push_back(difference_at(problem.domain, point, jet.derivative(), step_share));
  }
  const Matrix values = solution.evaluate(joined(differences).points, solvers::values_of(problem.unknown_count()));
  Matrix result(points.rows(), std::ssize(jets));
  for (Index i = 0, first = 0; i < result.size(); first += differences[i++].weights.size())
    result(i) = differences[i].weights.dot(
        values.col(jets[i / points.rows()].index()).segment(first, differences[i].weights.size()));
  return result;
}

}  // namespace pdetrial::harness
