#include "solvers/numerics/mixed_form.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::numerics {
namespace {

std::vector<Expr> jets_of_unknown(const Expr& e, int unknown) {
  std::vector<Expr> jets = jets_of(expand(e));
  std::erase_if(jets, [&](const Expr& jet) { return jet.index() != unknown; });
  return jets;
}

/// What an equation makes of an unknown, if it gives it outright by slopes of the others.
std::optional<Expr> flux_given_by(const Expr& written, int unknown, const Domain& domain) {
  const Expr equation = expand(written);
  const Expr flux = Expr::jet(unknown);
  const Expr coefficient = partial(equation, flux);
  if (jets_of_unknown(equation, unknown) != std::vector{flux} || coefficient.has(problems::Op::jet) ||
      order_of(equation) != 1 || space_order_of(equation, domain) != 1)
    return std::nullopt;
  return -substitute(equation, {{flux, 0}}) / coefficient;
}

Expr substituted(const Expr& relation, int unknown, const Expr& flux) {
  return rewrite(relation, [&](const Expr& e) -> std::optional<Expr> {
    if (e.op() != problems::Op::jet || e.index() != unknown) return std::nullopt;
    return e.order() == 0 ? flux : Expr::diff(flux, e.derivative()[0]);
  });
}

}  // namespace

Problem with_fluxes_substituted(const Problem& problem) {
  const Domain& domain = problem.domain;
  if (problem.unknown_count() == 1) return problem;
  Problem result = problem;
  std::vector<bool> is_taken(problem.equations.size());
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const auto names_it = [&](const problems::Condition& condition) {
      return !jets_of_unknown(condition.residual, unknown).empty();
    };
    // On a line, a first-order system with a condition for each unknown is solved as it stands.
    if (time_order(result, unknown) > 0 || space_order(result, unknown) != 1 ||
        (domain.space_dimension() == 1 && std::ranges::any_of(problem.conditions, names_it)))
      continue;
    for (std::size_t own = 0; own < is_taken.size(); ++own) {
      const auto flux = is_taken[own] ? std::nullopt : flux_given_by(result.equations[own], unknown, domain);
      if (!flux) continue;
      is_taken[own] = true;
      for (std::size_t other = 0; other < is_taken.size(); ++other) {
        if (other != own) result.equations[other] = substituted(result.equations[other], unknown, *flux);
      }
      for (auto& [side, residual] : result.conditions)
        residual = domain.restricted(expand(substituted(residual, unknown, *flux)), side);
      break;
    }
  }
  return result;
}

}  // namespace pdetrial::numerics
