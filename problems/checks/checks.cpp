#include "problems/checks/checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/geometry/quadrature.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/time_direction.hpp"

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
    all.emplace_back(sampled(problem.equations[i], Region(domain), subject.exact), subject.equations[i],
                     "the equation");
  }
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    const int side = problem.conditions[i].side;
    all.emplace_back(sampled(problem.conditions[i].residual, Region(domain, side), subject.exact),
                     subject.conditions[i],
                     domain.is_initial(side) ? fmt::format("the {} condition", domain.sides[side].name)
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
  const std::vector<Expr> conditions = problem.conditions_on(domain.sides_in_space());
  const std::string& kind = domain.sides.back().name;
  const std::vector<Expr> given = find_all(conditions, Op::jet);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const int order = time_order(problem, unknown);
    for (Derivative rate; std::ssize(rate) < order; rate.push_back(domain.time_axis())) {
      if (std::ranges::count(given, Expr::jet(unknown, rate)) > 0) continue;
      throw InputError("{}: the equation is of order {} in time, so {} {} condition for {} is missing", where, order,
                       runs_backward(domain) ? "a" : "an", kind, name_of(Expr::jet(unknown, rate), problem));
    }
    if (problem.unknown_count() == 1 && std::ssize(conditions) != order) {
      throw InputError("{}: the equation is of order {} in time, so it takes {} {} condition(s), not {}", where, order,
                       order, kind, conditions.size());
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
  ExactCheck(const Case& subject, const Sampled& inside)
      : subject_(subject), domain_(subject.problem.domain), inside_(inside) {
    for (const Expr& solution : subject.exact) {
      if (const auto row = first_not_finite(evaluate(solution, inside_.points))) {
        throw InputError("{}: the exact solution is not finite at {}", subject.file.path.string(),
                         domain_.describe(inside_.points.row(*row)));
      }
    }
  }

  void require(const Stated& stated) const {
    const auto& [residual, points, weights] = stated.relation;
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

  void require_periodic(const Expr& quantity, int axis) const {
    const Axis& range = domain_.axes[axis];
    const Expr exact = with_unknowns(quantity, subject_.exact);
    Matrix points = inside_.points;
    points.col(axis).setConstant(range.lower);
    const Vector first = evaluate(exact, points);
    points.col(axis).setConstant(range.upper);
    if (((evaluate(exact, points) - first).array().abs() > tolerance * size_of_terms(expand(quantity), points).array())
            .any()) {
      throw InputError("{}: the exact solution is not periodic in {}: {} differs between the two ends",
                       subject_.file.path.string(), range.name,
                       quantity.op() == Op::jet ? name_of(quantity, subject_.problem) : "the flux");
    }
  }

 private:
  static constexpr double tolerance = 1e-8;

  [[nodiscard]] double mean_size(const Expr& e) const {
    return inside_.weights.dot(evaluate(e, inside_.points).cwiseAbs());
  }

  [[nodiscard]] Vector size_of_terms(const Expr& residual, const Matrix& points) const {
    Vector size = Vector::Zero(points.rows());
    for (const Expr& jet : jets_of(residual)) {
      // A derivative that is zero in theory is rounding noise in practice, so the solution's own size sets a floor.
      double floor = 1e-3 * mean_size(subject_.exact[jet.index()]);
      for (const int axis : jet.derivative()) floor /= domain_.axes[axis].length();
      const Expr value = with_unknowns(jet, subject_.exact);
      const Vector local = evaluate(value, points).cwiseAbs().cwiseMax(std::max(floor, mean_size(value)));
      size += evaluate(with_unknowns(partial(residual, jet), subject_.exact), points).cwiseAbs().cwiseProduct(local);
    }
    return size;
  }

  const Case& subject_;
  const Domain& domain_;
  const Sampled& inside_;
};

void check_exact_solution(const Case& subject, const std::vector<Stated>& relations) {
  const Problem& problem = subject.problem;
  const ExactCheck exact(subject, relations[0].relation);
  for (const Stated& stated : relations) exact.require(stated);
  for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) {
    if (!problem.domain.axes[axis].periodic) continue;
    // What must be continuous across the ends: each unknown, each flux and, with no flux, the lower derivatives.
    std::vector<Expr> continuous;
    for (const Expr& diff : find_all(problem.equations, Op::diff)) {
      if (diff.index() == axis) continuous.push_back(diff[0]);
    }
    const bool has_flux = !continuous.empty();
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
      const int orders = has_flux ? 1 : space_order(problem, unknown);
      for (int order = 0; order < orders; ++order) continuous.push_back(Expr::jet(unknown, Derivative(order, axis)));
    }
    for (const Expr& quantity : continuous) exact.require_periodic(quantity, axis);
  }
  check_jump_conditions(subject);
  check_point_sources(subject);
}

void check_is_well_posed(const Case& subject) {
  check_growth_of_short_waves(subject);
  check_inflow(subject);
  check_characteristics(subject);
  check_steady_waves(subject);
  check_pure_flux(subject);
}

}  // namespace

void check(const Case& subject) {
  const std::vector<Stated> relations = relations_of(subject);
  for (const Stated& stated : relations) check_data_are_finite(subject.problem.domain, stated);
  check_initial_conditions(subject);
  check_boundary_conditions(subject);
  if (!subject.exact.empty()) check_exact_solution(subject, relations);
  if (subject.problem.domain.space_dimension() == 0) return;
  if (!runs_backward(subject.problem.domain)) return check_is_well_posed(subject);
  try {
    check_is_well_posed(forward_in_time(subject));
  } catch (const InputError& error) {
    throw InputError("{}{}", error.what(), note_on_mirrored_time);
  }
}

std::vector<std::string> remarks_on(const Case& subject) {
  std::vector<std::string> remarks;
  for (std::size_t i = 0; i < subject.equations.size(); ++i) {
    if (!has_jump_outside_a_derivative(subject.problem.equations[i], subject.problem.domain)) continue;
    remarks.push_back(fmt::format(
        "in \"{}\" a coefficient jumps outside a derivative, so the slope is continuous at the joint and the flux is "
        "not; for two materials write diff(k*u_x, x)",
        subject.equations[i].text));
  }
  return remarks;
}

}  // namespace pdetrial::problems
