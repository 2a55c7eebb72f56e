#include "problems/radiation.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

bool is_square(const Expr& e) { return e.op() == Op::multiply && e[0] == e[1]; }

/// T, where `e` is T^4 and T rises linearly with one unknown.
std::optional<Expr> temperature_in(const Expr& e) {
  if (!is_square(e) || !is_square(e[0])) return std::nullopt;
  const Expr& base = e[0][0];
  const std::vector<Expr> jets = jets_of(base);
  if (jets.size() != 1 || jets[0].order() > 0) return std::nullopt;
  const Expr slope = partial(base, jets[0]);
  return slope.is_constant() && slope.value() > 0 ? std::optional(base) : std::nullopt;
}

/// Whether the side loses more heat as the fourth power grows.
bool loses_heat(const Problem& problem, const Condition& condition, const Expr& power, int unknown) {
  const std::vector<Expr> normal = problem.domain.normal(condition.side);
  Expr conduction;
  for (int axis = 0; axis < problem.domain.space_dimension(); ++axis)
    conduction += normal[axis] * partial(condition.residual, Expr::jet(unknown, {axis}));
  const Expr product =
      with_unknowns(conduction * partial(condition.residual, power), std::vector<Expr>(problem.unknown_count(), 1));
  const Vector values = evaluate(product, sampled(problem.domain, condition).points);
  return values.minCoeff() >= 0 && values.maxCoeff() > 0;
}

bool is_ever_negative(const Problem& problem, const std::vector<Expr>& exact, const Expr& temperature) {
  const Expr unknown = jets_of(temperature)[0];
  const auto makes_negative = [&](const Expr& value, int side) {
    const Sampled sample = sampled(substitute(temperature, {{unknown, value}}), Region(problem.domain, side));
    const Vector values = evaluate(sample.residual, sample.points);
    return values.minCoeff() < -1e-12 * values.maxCoeff();
  };
  const auto gives_negative = [&](const Condition& condition) {
    const auto given = as_assignment(condition.residual);
    return given && given->jet == unknown && makes_negative(given->value, condition.side);
  };
  const auto guess = problem.guesses.find(unknown.index());
  return std::ranges::any_of(problem.conditions, gives_negative) ||
         (guess != problem.guesses.end() && makes_negative(guess->second, Region::inside)) ||
         (!exact.empty() && makes_negative(exact[unknown.index()], Region::inside));
}

}  // namespace

std::vector<SideTemperature> keep_radiation_positive(Problem& problem, const std::vector<Expr>& exact) {
  std::vector<SideTemperature> temperatures;
  for (Condition& condition : problem.conditions) {
    std::map<Expr, Expr> signed_powers;
    for (const Expr& product : find_all({condition.residual}, Op::multiply)) {
      const std::optional<Expr> temperature = temperature_in(product);
      if (!temperature || !loses_heat(problem, condition, product, jets_of(product)[0].index()) ||
          is_ever_negative(problem, exact, *temperature))
        continue;
      signed_powers[product] = pow(*temperature, 3) * abs(*temperature);
      temperatures.push_back({condition.side, *temperature});
    }
    condition.residual = substitute(condition.residual, signed_powers);
  }
  return temperatures;
}

}  // namespace pdetrial::problems
