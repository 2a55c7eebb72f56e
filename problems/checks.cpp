#include "problems/checks.hpp"

#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/error.hpp"
#include "problems/quadrature.hpp"
#include "problems/scales.hpp"

namespace pdetrial::problems {
namespace {

/// A relation with its text and, for messages, where it holds.
struct Stated {
  Sampled relation;
  Typed typed;
  std::string what;
};

std::vector<Stated> relations_of(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  std::vector<Stated> all;
  all.reserve(problem.equations.size() + problem.conditions.size() + problem.constraints.size());
  for (std::size_t i = 0; i < problem.equations.size(); ++i) {
    all.emplace_back(sampled(domain, problem.equations[i]), subject.equations[i], "the equation");
  }
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    const int side = problem.conditions[i].side;
    all.emplace_back(sampled(domain, problem.conditions[i]), subject.conditions[i],
                     domain.is_initial(side) ? "the initial condition"
                                             : fmt::format("the {} side's condition", domain.sides[side].name));
  }
  for (std::size_t i = 0; i < problem.constraints.size(); ++i) {
    all.emplace_back(sampled(domain, problem.constraints[i]), subject.constraints[i], "the constraint");
  }
  return all;
}

std::optional<Index> first_not_finite(const Vector& values) {
  const auto found = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  return found == values.end() ? std::nullopt : std::optional(found - values.begin());
}

void check_data_are_finite(const Domain& domain, const Stated& stated) {
  for_each_node({stated.relation.residual}, [&](const Expr& e) {
    if (!e.has(Op::jet) || e.op() == Op::select) return;
    for (const Expr& data : e.operands()) {
      // A value under where() may be anything at points that do not select it.
      if (data.has(Op::jet) || stated.relation.residual.has(Op::select)) continue;
      if (const auto row = first_not_finite(evaluate(data, stated.relation.points))) {
        throw InputError("{}: {} \"{}\" is not finite at {}", stated.typed.location, stated.what, stated.typed.text,
                         domain.describe(stated.relation.points.row(*row)));
      }
    }
  });
}

void check_initial_conditions(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  const std::string& where = subject.equations[0].location;
  const std::vector<Expr> present = find_all(problem.equations, Op::jet);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (std::ranges::count(present, unknown, &Expr::index) == 0) {
      throw InputError("{}: the unknown {} is in no equation", where, problem.unknowns[unknown]);
    }
  }
  if (!domain.has_time()) return;
  const std::vector<Expr> conditions = problem.conditions_on(domain.side_at(domain.time_axis(), false));
  const std::vector<Expr> given = find_all(conditions, Op::jet);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const int order = time_order(problem, unknown);
    for (Derivative rate; std::ssize(rate) < order; rate.push_back(domain.time_axis())) {
      if (std::ranges::count(given, Expr::jet(unknown, rate)) > 0) continue;
      throw InputError("{}: the equation is of order {} in time, so an initial condition for {} is missing", where,
                       order, name_of(Expr::jet(unknown, rate), problem));
    }
    if (problem.unknown_count() == 1 && std::ssize(conditions) != order) {
      throw InputError("{}: the equation is of order {} in time, so it takes {} initial condition(s), not {}", where,
                       order, order, conditions.size());
    }
  }
}

void check_boundary_conditions(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  const Type type = type_of(problem);
  if (type != Type::elliptic && type != Type::parabolic && type != Type::wave) return;
  const int order = space_order(problem);
  // An ordinary differential equation may have its conditions at either end.
  if (domain.dimension() == 1 && std::ssize(problem.conditions) + std::ssize(problem.constraints) == order) return;
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const auto count = std::ssize(problem.conditions_on(side));
    if (domain.is_initial(side) || domain.is_periodic(side) || count == order / 2) continue;
    if (count == 0) {
      // No condition is needed where the equation degenerates, as on the axis of a cylinder.
      const Expr equation = domain.restricted(expand(problem.equations[0]), side);
      if (order_of(equation) < order) continue;
    }
    throw InputError("{}: the equation is {} and of order {} in space, so each side needs {}; the side '{}' has {}",
                     subject.equations[0].location, name_of(type), order,
                     order == 2   ? "one condition"
                     : order == 4 ? "two conditions"
                                  : fmt::format("{} conditions", order / 2),
                     domain.sides[side].name, count);
  }
}

/// Judges the exact solution's residuals against the size that their terms have over the domain.
class ExactCheck {
 public:
  explicit ExactCheck(const Case& subject)
      : subject_(subject),
        domain_(subject.problem.domain),
        inside_(sampled(domain_, subject.problem.equations[0]).points) {
    for (const Expr& solution : subject.exact) {
      if (const auto row = first_not_finite(evaluate(solution, inside_))) {
        throw InputError("{}: the exact solution is not finite at {}", subject.file.path.string(),
                         domain_.describe(inside_.row(*row)));
      }
    }
  }

  void require(const Stated& stated) const {
    const auto& [residual, points] = stated.relation;
    const Vector misfit = evaluate(with_unknowns(residual, subject_.exact), points).cwiseAbs();
    const Vector size = size_of_terms(residual, points);
    if ((misfit.array() <= tolerance * size.array()).all()) return;
    Index worst = 0;
    misfit.maxCoeff<Eigen::PropagateNaN>(&worst);
    throw InputError(
        "{}: the exact solution does not meet {} \"{}\": the residual is largest at {}, where it is {:.3g} and the "
        "terms are about {:.3g}",
        stated.typed.location, stated.what, stated.typed.text, domain_.describe(points.row(worst)), misfit[worst],
        size[worst]);
  }

  /// `quantity` must be the same on the planes at two positions along an axis.
  void require_equal(const Expr& quantity, int axis, double one, double other, const std::string& failure) const {
    const Expr exact = with_unknowns(quantity, subject_.exact);
    Matrix points = inside_;
    points.col(axis).setConstant(one);
    points = Matrix(points(rows_inside(domain_, points), Eigen::placeholders::all));
    const Vector first = evaluate(exact, points);
    points.col(axis).setConstant(other);
    if (((evaluate(exact, points) - first).array().abs() > tolerance * size_of_terms(expand(quantity), points).array())
            .any()) {
      throw InputError("{}: the exact solution {}", subject_.file.path.string(), failure);
    }
  }

 private:
  static constexpr double tolerance = 1e-8;

  [[nodiscard]] Vector size_of_terms(const Expr& residual, const Matrix& points) const {
    Vector size = Vector::Zero(points.rows());
    for (const Expr& jet : jets_of(residual)) {
      // A derivative that is zero in theory is rounding noise in practice, so the solution's own size sets a floor.
      double floor = 1e-3 * evaluate(subject_.exact[jet.index()], inside_).cwiseAbs().mean();
      for (const int axis : jet.derivative()) floor /= domain_.axes[axis].length();
      const Expr value = with_unknowns(jet, subject_.exact);
      const Vector local =
          evaluate(value, points).cwiseAbs().cwiseMax(std::max(floor, evaluate(value, inside_).cwiseAbs().mean()));
      size += evaluate(with_unknowns(partial(residual, jet), subject_.exact), points).cwiseAbs().cwiseProduct(local);
    }
    return size;
  }

  const Case& subject_;
  const Domain& domain_;
  Matrix inside_;
};

void check_exact_solution(const Case& subject, const std::vector<Stated>& relations) {
  const Problem& problem = subject.problem;
  const ExactCheck exact(subject);
  for (const Stated& stated : relations) exact.require(stated);
  for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
    const Axis& range = problem.domain.axes[axis];
    // What must be continuous along the axis: each unknown, each flux and, with no flux, the lower derivatives.
    std::vector<Expr> continuous;
    for (const Expr& diff : find_all(problem.equations, Op::diff)) {
      if (diff.index() == axis) continuous.push_back(diff[0]);
    }
    const bool has_flux = !continuous.empty();
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
      const int orders = has_flux ? 1 : space_order(problem, unknown);
      for (int order = 0; order < orders; ++order) continuous.push_back(Expr::jet(unknown, Derivative(order, axis)));
    }
    const double hair = 1e-13 * std::max({range.length(), std::abs(range.lower), std::abs(range.upper)});
    for (const Expr& quantity : continuous) {
      const std::string name = quantity.op() == Op::jet ? name_of(quantity, problem) : "the flux";
      if (range.periodic) {
        exact.require_equal(quantity, axis, range.lower, range.upper,
                            fmt::format("is not periodic in {}: {} differs between the two ends", range.name, name));
      }
      for (const double at : breakpoints({with_unknowns(quantity, subject.exact)}, problem.domain, axis)) {
        exact.require_equal(quantity, axis, at - hair, at + hair,
                            fmt::format("does not meet the equation at {} = {}: {} jumps there", range.name, at, name));
      }
    }
  }
}

/// For div(k grad u) = f with u_n given on every side: the source and the inflow, each with the integral of its size.
/// Nothing where the problem has another form.
std::optional<Eigen::Vector2d> flux_imbalance(const Problem& problem, int count) {
  const Domain& domain = problem.domain;
  const Expr equation = expand(problem.equations[0]);
  const Rule inside = interior_rule(domain, count);
  std::vector<Expr> conductivity;
  std::vector<Expr> expected;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    conductivity.push_back(partial(equation, Expr::jet(0, {axis, axis})));
    expected.insert(expected.end(), {Expr::jet(0, {axis}), Expr::jet(0, {axis, axis})});
    const Vector drift =
        evaluate(partial(equation, Expr::jet(0, {axis})) - differentiate(conductivity[axis], axis), inside.points);
    if (drift.norm() * domain.axes[axis].length() > 1e-10 * evaluate(conductivity[axis], inside.points).norm())
      return std::nullopt;
  }
  const auto is_expected = [&](const Expr& jet) { return std::ranges::count(expected, jet) > 0; };
  if (!std::ranges::all_of(jets_of(equation), is_expected) || !equation.is_smooth()) return std::nullopt;

  Eigen::Vector2d total = Eigen::Vector2d::Zero();
  const auto integrate = [&](const Expr& density, const Rule& rule) {
    const Vector values = evaluate(density, rule.points);
    total += Eigen::Vector2d(rule.weights.dot(values), rule.weights.dot(values.cwiseAbs()));
  };
  integrate(without_unknowns(equation), inside);
  for (const auto& [side, residual] : problem.conditions) {
    const std::vector<Expr> normal = domain.normal(side);
    const Rule rule = side_rule(domain, side, 2 * count);
    std::vector<Expr> conormal;
    std::vector<Expr> direction;
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      conormal.push_back(conductivity[axis] * normal[axis]);
      direction.push_back(partial(residual, Expr::jet(0, {axis})));
    }
    const Expr alignment = pow(dot(conormal, direction), 2) / (dot(conormal, conormal) * dot(direction, direction));
    if (order_of(residual) != 1 || !(evaluate(alignment, rule.points).minCoeff() > 1 - 1e-12)) return std::nullopt;
    integrate(-without_unknowns(residual) * dot(conormal, direction) / dot(direction, direction), rule);
  }
  return total;
}

void check_pure_flux(const Case& subject) {
  const Problem& problem = subject.problem;
  if (problem.domain.has_time() || !is_linear(problem) || type_of(problem) != Type::elliptic ||
      !is_shift_invariant(problem, 0))
    return;
  const std::string& where = subject.equations[0].location;
  const int count = std::min(200, points_per_axis(10'000, problem.domain.dimension()));
  const auto fine = flux_imbalance(problem, count);
  const auto coarse = flux_imbalance(problem, count * 2 / 3);
  // The two rules' difference stands for the error of integration.
  if (fine && coarse && std::abs(fine->x()) > 1e-6 * fine->y() + 10 * std::abs(fine->x() - coarse->x())) {
    throw InputError(
        "{}: no solution exists: every side gives a flux, and the source does not balance the flux through the "
        "boundary (they differ by {:.3g})",
        where, std::abs(fine->x()));
  }
  if (problem.constraints.empty()) {
    throw InputError(
        "{}: the solution is only defined up to a constant, since no term or condition has {} itself; pin it at a "
        "point with [[constraints]]",
        where, problem.unknowns[0]);
  }
}

}  // namespace

void check(const Case& subject) {
  const std::vector<Stated> relations = relations_of(subject);
  for (const Stated& stated : relations) check_data_are_finite(subject.problem.domain, stated);
  check_initial_conditions(subject);
  check_boundary_conditions(subject);
  if (!subject.exact.empty()) check_exact_solution(subject, relations);
  check_pure_flux(subject);
}

}  // namespace pdetrial::problems
