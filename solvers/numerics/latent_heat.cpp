#include "solvers/numerics/latent_heat.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "problems/analysis.hpp"
#include "problems/geometry/quadrature.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/classical.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Op;

/// No unknown of a user's has a blank in its name.
constexpr std::string_view latent_heat_name = "the latent heat";

std::vector<Expr> switches_of(const Expr& capacity) {
  std::vector<Expr> tests = find_all({capacity}, Op::less);
  std::erase_if(tests, [](const Expr& test) { return !test.has(Op::jet); });
  return tests;
}

/// The rising values at which a capacity switches. None if a switch is at no fixed value.
std::vector<double> thresholds_of(const Expr& capacity, const Expr& value) {
  std::set<double> thresholds;
  for (const Expr& test : switches_of(capacity)) {
    const Expr gap = test[1] - test[0];
    const Expr threshold = -substitute(gap, {{value, 0}}) / partial(gap, value);
    if (!gap.is_smooth() || !threshold.is_constant()) return {};
    thresholds.insert(threshold.value());
  }
  return {thresholds.begin(), thresholds.end()};
}

/// The piece of a capacity that holds at a value.
Expr piece_at(const Expr& capacity, const Expr& value, double at) {
  std::map<Expr, Expr> decided;
  for (const Expr& test : switches_of(capacity)) decided[test] = substitute(test, {{value, at}});
  return substitute(capacity, decided);
}

Expr integral_of(const Expr& piece, const Expr& value, double from) {
  const problems::Rule path = problems::gauss(depends_on(piece, value) ? 16 : 1);
  Expr mean;
  for (Index i = 0; i < path.weights.size(); ++i)
    mean += path.weights[i] * substitute(piece, {{value, from + path.points(i) * (value - from)}});
  return mean * (value - from);
}

/// The integral of a capacity from its first threshold.
Expr enthalpy_of(const Expr& capacity, const Expr& value, const std::vector<double>& thresholds) {
  Expr piece = integral_of(piece_at(capacity, value, -HUGE_VAL), value, thresholds[0]);
  Expr enthalpy = piece;
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    const double inside = i + 1 < thresholds.size() ? (thresholds[i] + thresholds[i + 1]) / 2 : HUGE_VAL;
    piece = substitute(piece, {{value, thresholds[i]}}) +
            integral_of(piece_at(capacity, value, inside), value, thresholds[i]);
    enthalpy = select(less(value, thresholds[i]), enthalpy, piece);
  }
  return enthalpy;
}

}  // namespace

problems::Problem with_latent_heats(const problems::Problem& problem) {
  const problems::Domain& domain = problem.domain;
  const Expr time = Expr::axis(domain.time_axis());
  problems::Problem result = problem;
  for (std::size_t i = 0; i < problem.equations.size() && domain.has_time(); ++i) {
    for (int unknown = 0; unknown < problem.unknown_count() && problem.equations[i].may_jump(); ++unknown) {
      const Expr value = Expr::jet(unknown);
      const Expr rate = Expr::jet(unknown, {domain.time_axis()});
      const Expr capacity = partial(problem.equations[i], rate);
      if (jets_of(capacity) != std::vector{value} || depends_on(capacity, time)) continue;
      const std::vector<double> thresholds = thresholds_of(capacity, value);
      if (thresholds.empty()) continue;

      const Expr plain = substitute(piece_at(capacity, value, -HUGE_VAL), {{value, thresholds[0]}});
      if (plain.is(0)) continue;
      const Expr latent = enthalpy_of(capacity, value, thresholds) - plain * (value - thresholds[0]);
      const int added = result.unknown_count();
      result.unknowns.emplace_back(latent_heat_name);
      result.equations[i] =
          substitute(result.equations[i], {{rate, 0}}) + plain * rate + Expr::jet(added, {domain.time_axis()});
      result.equations.push_back(Expr::jet(added) - latent);
      for (const auto& [jet, initial] : initial_values(problem)) {
        if (jet == value) {
          result.conditions.push_back(
              {domain.side_at(domain.time_axis(), false), Expr::jet(added) - substitute(latent, {{value, initial}})});
        }
      }
    }
  }
  return result;
}

bool is_latent_heat(const problems::Problem& problem, int unknown) {
  return problem.unknowns[unknown] == latent_heat_name;
}

}  // namespace pdetrial::numerics
