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

/// The enthalpy, as the integral of a capacity from its first threshold.
struct Enthalpy {
  Expr of_value;
  /// Of an equation that makes a given expression the enthalpy. That expression chooses the piece: a melting range is
  /// wide in it, so Newton's method does not step across.
  Expr residual;
};

/// `plain` is the capacity just below the first threshold.
Enthalpy enthalpy_for(const Expr& given, const Expr& capacity, const Expr& plain, const Expr& value,
                      const std::vector<double>& thresholds) {
  Expr integral = integral_of(piece_at(capacity, value, -HUGE_VAL), value, thresholds[0]);
  Enthalpy result{integral, (given - integral) / plain};
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    const bool is_last = i + 1 == thresholds.size();
    const double middle = is_last ? thresholds[i] : (thresholds[i] + thresholds[i + 1]) / 2;
    const Expr piece = piece_at(capacity, value, is_last ? HUGE_VAL : middle);
    const Expr typical = substitute(piece, {{value, middle}});
    const Expr at_threshold = substitute(integral, {{value, thresholds[i]}});
    integral = at_threshold + integral_of(piece, value, thresholds[i]);
    result.of_value = select(less(value, thresholds[i]), result.of_value, integral);
    result.residual = select(less((given - at_threshold) / plain, 0), result.residual,
                             (given - integral) / (typical.is(0) ? plain : typical));
  }
  return result;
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
      const int added = result.unknown_count();
      const Expr sensible = plain * (value - thresholds[0]);
      const Enthalpy enthalpy = enthalpy_for(sensible + Expr::jet(added), capacity, plain, value, thresholds);
      const Expr latent = enthalpy.of_value - sensible;
      result.unknowns.emplace_back(latent_heat_name);
      result.equations[i] =
          substitute(result.equations[i], {{rate, 0}}) + plain * rate + Expr::jet(added, {domain.time_axis()});
      result.equations.push_back(enthalpy.residual);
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
