#include "problems/time_direction.hpp"

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {

bool runs_backward(const Domain& domain) { return domain.has_time() && domain.sides.back().plane()->upper; }

void start_from_the_end(Domain& domain) {
  domain.sides.back() = {"terminal",
                         make_surface({.axis = domain.time_axis(), .upper = true}, domain.axes.back().upper)};
}

Expr mirrored_in_time(const Expr& e, const Domain& domain) {
  const int time = domain.time_axis();
  return rewrite(e, [&](const Expr& node) -> std::optional<Expr> {
    if (node == Expr::axis(time)) return -node;
    if (node.op() == Op::jet && count_along(node.derivative(), time) % 2 == 1) return -node;
    if (node.op() == Op::diff && node.index() == time) return -Expr::diff(mirrored_in_time(node[0], domain), time);
    return std::nullopt;
  });
}

Matrix forward_in_time(Matrix points, const Domain& domain) {
  if (runs_backward(domain)) points.rightCols(1) *= -1;
  return points;
}

Problem forward_in_time(Problem problem) {
  Domain& domain = problem.domain;
  if (!runs_backward(domain)) return problem;
  const Axis time = domain.axes.back();
  domain.axes.pop_back();
  domain.sides.pop_back();
  domain.add_time(-time.upper, -time.lower);
  for (Expr& equation : problem.equations) equation = mirrored_in_time(equation, domain);
  for (Condition& condition : problem.conditions) condition.residual = mirrored_in_time(condition.residual, domain);
  for (Constraint& constraint : problem.constraints)
    constraint.residual = mirrored_in_time(constraint.residual, domain);
  for (auto& [unknown, guess] : problem.guesses) guess = mirrored_in_time(guess, domain);
  return problem;
}

}  // namespace pdetrial::problems
