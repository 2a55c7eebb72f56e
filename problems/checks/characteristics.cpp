#include <algorithm>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/geometry/region.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

/// A point of the domain, and then the value of u that is carried there.
using Particle = Eigen::RowVectorXd;

/// The curves along which a·∇u + r(u) = 0 is an ordinary equation, where a does not depend on u.
class Characteristics {
 public:
  struct Exit {
    int side;
    Particle particle;
  };

  Characteristics(const Domain& domain, const std::vector<Expr>& rates) : domain_(domain), box_(Region(domain).box()) {
    std::vector<Expr> inputs = axes_up_to(domain.dimension());
    inputs.push_back(Expr::jet(0));
    rates_ = Program(rates, inputs);
  }

  /// Follows one from a side into the domain. Nothing if it runs along the side or back in time, stalls, or lasts until
  /// the final time.
  [[nodiscard]] std::optional<Exit> follow(int side, Particle particle) const {
    constexpr int most_steps = 1500;
    const double first_speed = speed(rates_(particle));
    const double outward = outflow(side, particle);
    const double sign = outward > 0 ? -1 : 1;
    if (!(std::abs(outward) > 1e-3 * first_speed) ||
        (domain_.has_time() && sign * rates_(particle)(domain_.time_axis()) <= 0))
      return std::nullopt;
    double length = 0.01;
    for (int step = 0; step < most_steps; ++step) {
      if (const Particle next = moved(particle, sign * length); domain_.contains(position_of(next), 1e-12)) {
        particle = next;
        continue;
      }
      length /= 4;
      if (length > 1e-9) continue;
      const std::optional<int> exit = side_at(position_of(particle));
      if (!exit || !(std::abs(outflow(*exit, particle)) > 1e-3 * first_speed)) return std::nullopt;
      return Exit{*exit, particle};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Vector position_of(const Particle& particle) const { return particle.head(box_.dimension()); }

  /// In lengths of the domain.
  [[nodiscard]] double speed(const Particle& rates) const {
    return (position_of(rates).array() / box_.widths()).matrix().norm();
  }

  [[nodiscard]] double outflow(int side, const Particle& particle) const {
    const Vector normal = evaluate(domain_.normal(side), position_of(particle).transpose()).transpose();
    return normal.dot(position_of(rates_(particle))) / (normal.array() * box_.widths()).matrix().norm();
  }

  /// By the classical Runge-Kutta step, in the length of the curve.
  [[nodiscard]] Particle moved(const Particle& from, double length) const {
    const auto step_at = [&](const Particle& at) -> Particle {
      const Particle rates = rates_(at);
      return length / speed(rates) * rates;
    };
    const Particle first = step_at(from);
    const Particle second = step_at(from + first / 2);
    const Particle third = step_at(from + second / 2);
    Particle to = from + (first + 2 * second + 2 * third + step_at(from + third)) / 6;
    for (int i = 0; const Axis& axis : domain_.axes) {
      if (axis.periodic) to[i] -= axis.length() * std::floor((to[i] - axis.lower) / axis.length());
      ++i;
    }
    return to;
  }

  [[nodiscard]] std::optional<int> side_at(const Vector& point) const {
    for (int side = 0; side < std::ssize(domain_.sides); ++side) {
      if (domain_.is_on(side, point, 1e-7) && !domain_.is_periodic(side)) return side;
    }
    return std::nullopt;
  }

  const Domain& domain_;
  Box box_;
  Program rates_;
};

/// Of each coordinate and then of u, along a characteristic. Nothing where the curves depend on u, or refract.
std::optional<std::vector<Expr>> rates_of(const Problem& problem) {
  const Expr equation = expand(problem.equations[0]);
  if (problem.unknown_count() > 1 || order_of(equation) != 1 || differentiates_a_jump(problem.equations[0]))
    return std::nullopt;
  std::vector<Expr> rates;
  Expr rest = equation;
  for (int axis = 0; axis < problem.domain.dimension(); ++axis) {
    if (rates.emplace_back(partial(equation, Expr::jet(0, {axis}))).has(Op::jet)) return std::nullopt;
    rest = substitute(rest, {{Expr::jet(0, {axis}), 0}});
  }
  rates.push_back(-rest);
  return rates;
}

std::optional<Expr> value_on(const Problem& problem, int side) {
  for (const Expr& condition : problem.conditions_on(side)) {
    if (const auto given = as_assignment(condition); given && given->jet.order() == 0) return given->value;
  }
  return std::nullopt;
}

}  // namespace

void check_characteristics(const Case& subject) {
  // Data that are set to zero far from a bump contradict its tails, harmlessly.
  constexpr double tolerance = 0.05;
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  const auto rates = rates_of(problem);
  if (!rates || !problem.constraints.empty()) return;
  const Characteristics curves(domain, *rates);
  const Scales scales(problem);
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const std::optional<Expr> value = value_on(problem, side);
    const bool is_free = problem.conditions_on(side).empty() && !domain.is_periodic(side) && !domain.has_time();
    if (!is_free && (!value || !subject.exact.empty())) continue;
    const Matrix starts = rule(Region(domain, side), {.points = 40}).points;
    for (const auto& start : starts.rowwise()) {
      Particle particle(start.size() + 1);
      particle << start, evaluate(value.value_or(0), start)[0];
      const auto exit = curves.follow(side, particle);
      if (!exit) continue;
      const std::string& from = domain.sides[side].name;
      const std::string& to = domain.sides[exit->side].name;
      if (is_free && problem.conditions_on(exit->side).empty()) {
        throw InputError(
            "{}: the solution is not determined: the flow runs between the sides '{}' and '{}', and neither gives an "
            "inflow value",
            subject.equations[0].location, from, to);
      }
      const std::optional<Expr> given = value_on(problem, exit->side);
      if (is_free || !given) continue;
      const Matrix end = exit->particle.head(start.size());
      const double carried = exit->particle[start.size()];
      const double wanted = evaluate(*given, end)[0];
      if (std::abs(carried - wanted) > tolerance * std::max({scales.size(0), std::abs(carried - scales.offset(0)),
                                                             std::abs(wanted - scales.offset(0))})) {
        throw InputError(
            "{}: no solution exists: the flow carries {} = {:.3g} from '{}' to {}, where the side '{}' gives {:.3g}. "
            "An "
            "outflow takes \"none\"",
            subject.equations[0].location, problem.unknowns[0], carried, from, domain.describe(end.transpose()), to,
            wanted);
      }
    }
  }
}

}  // namespace pdetrial::problems
