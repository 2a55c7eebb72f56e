#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {

void check_steady_waves(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  if (domain.has_time() || domain.dimension() != 2 || problem.unknown_count() > 1 || !is_linear(problem) ||
      space_order(problem) != 2)
    return;
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    if (!domain.is_periodic(side) && problem.conditions_on(side).size() != 1) return;
  }
  const auto [equation, points, weights] = sampled(domain, problem.equations[0]);
  const auto coefficient = [&](const Derivative& derivative) { return partial(equation, Expr::jet(0, derivative)); };
  const Expr discriminant = pow(coefficient({0, 1}), 2) - 4.000001 * coefficient({0, 0}) * coefficient({1, 1});
  if (!(evaluate(discriminant, points).minCoeff() > 0)) return;
  throw InputError(
      "{}: the problem is ill-posed: the equation is hyperbolic, and has a condition on every side. Name the axis "
      "along which it evolves t, and give two initial conditions",
      subject.equations[0].location);
}

}  // namespace pdetrial::problems
