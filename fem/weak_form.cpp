#include "fem/weak_form.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fem/conservation_law.hpp"
#include "fem/shock_viscosity.hpp"
#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

using numerics::along_normal;
using numerics::space_order_of;
using problems::extended;
using problems::Problem;
using solvers::unsupported;

using Normal = std::vector<Expr>;

/// Adds one equation to the weak form, tested with the functions of the unknown that it governs.
class FormBuilder {
 public:
  FormBuilder(const Problem& problem, int unknown, int equation, int degree, WeakForm& form)
      : problem_(problem),
        domain_(problem.domain),
        dimension_(domain_.space_dimension()),
        unknown_(unknown),
        degree_(degree),
        equation_(problem.equations[equation]),
        law_(as_conservation_law(equation_, domain_)),
        form_(form) {}

  void build(Pairing pairing, const Expr& streamline_share) {
    add_cells();
    add_streamline_diffusion(streamline_share);
    if (law_.order > 2) add_interior_faces();
    for (int side = 0; side < std::ssize(domain_.sides); ++side) {
      if (domain_.is_initial(side) || domain_.is_periodic(side)) continue;
      std::vector<Expr> conditions = numerics::conditions_by_unknown(problem_, side)[unknown_];
      if (conditions.size() > (law_.order > 2 || pairing == Pairing::in_order ? 2U : 1U))
        refuse(side, "has more than its share of conditions");
      const bool value_given = !conditions.empty() && space_order_of(conditions[0], domain_) == 0;
      if (value_given) {
        add_essential(side, conditions[0]);
        conditions.erase(conditions.begin());
      }
      if (law_.order == 4) {
        add_plate_side(side, value_given, conditions);
      } else if (law_.order == 3) {
        add_dispersive_side(side, value_given, conditions);
      } else if (!value_given) {
        add_flux_side(side, conditions);
      }
    }
  }

 private:
  [[noreturn]] void refuse(int side, std::string_view fault) const {
    unsupported(fmt::format("for {}, the side '{}' {}", problem_.unknowns[unknown_], domain_.sides[side].name, fault));
  }

  [[nodiscard]] Expr test(problems::Derivative derivative = {}) const {
    return Expr::jet(unknown_, std::move(derivative));
  }

  /// Adds `coefficient` times `tested`, which is linear in jets that stand for test functions.
  static void add(Form& form, const Expr& coefficient, const Expr& tested) {
    for (const Expr& jet : jets_of(tested)) form[jet] += coefficient * partial(tested, jet);
  }

  [[nodiscard]] Expr slope(const Normal& normal) const {
    Expr sum;
    for (int i = 0; i < dimension_; ++i) sum += normal[i] * test({i});
    return sum;
  }

  [[nodiscard]] Expr normal_moment(const Normal& normal) const {
    Expr sum;
    for (int i = 0; i < dimension_; ++i) sum += normal[i] * dot(law_.moment[i], normal);
    return sum;
  }

  /// The part of a moment that is linear in this unknown's second derivatives, as a form in test functions.
  void add_moment_of_test(Form& form, const Expr& coefficient, const Expr& moment) const {
    for (const Expr& jet : jets_of(moment)) {
      if (jet.index() == unknown_ && jet.order() == 2 && space_order_of(jet, domain_) == 2)
        form[jet] += coefficient * partial(moment, jet);
    }
  }

  /// Above the trace constant of second derivatives, p(p - 1)/height, for each face of a triangle.
  [[nodiscard]] Expr penalty(const Normal& normal) const {
    return 4.0 * degree_ * (degree_ - 1) * along_normal(normal_moment(normal), unknown_, 2, normal) / face_height();
  }

  /// The coefficient of the third derivative along a normal.
  [[nodiscard]] Expr dispersion(const Normal& normal) const {
    return along_normal(dot(law_.flux, normal), unknown_, 2, normal);
  }

  /// `e`, less the multiple of a condition that removes the normal derivative which the condition gives.
  [[nodiscard]] Expr with_condition(const Expr& e, const Expr& condition, int order, int side) const {
    const Normal normal = domain_.normal(side);
    const Expr weight = along_normal(condition, unknown_, order, normal);
    if (space_order_of(condition, domain_) != order || weight.is(0) ||
        (weight.may_jump() && depends_on(condition, test())))
      refuse(side, "has a condition that the weak form cannot take up");
    return e - along_normal(e, unknown_, order, normal) / weight * condition;
  }

  void add_cells() {
    form_.cells[test()] += law_.source;
    for (int i = 0; i < dimension_; ++i) {
      form_.cells[test({i})] -= law_.flux[i];
      for (int j = 0; j < dimension_; ++j) form_.cells[test(extended({i}, j))] += law_.moment[i][j];
    }
  }

  /// Streamline-upwind Petrov-Galerkin. It weighs the whole residual, so it costs no order, and it is zero up to a cell
  /// Péclet number of 2.
  void add_streamline_diffusion(const Expr& share) {
    const auto convection = numerics::convection_of(problem_, unknown_);
    if (!convection) return;
    Expr carried;
    Expr diffused;
    for (int i = 0; i < dimension_; ++i) {
      const Expr per_length = degree_ / cell_extent(i);
      const Expr rate = abs(convection->velocity[i]) * per_length;
      carried += rate;
      diffused += rate * convection->diffusivity[i] * per_length * per_length;
    }
    const Expr excess = carried * carried - 2 * diffused;
    const Expr time = share * select(less(0, excess), excess / (2 * pow(carried, 3)), 0);
    for (int i = 0; i < dimension_; ++i) form_.cells[test({i})] += time * convection->velocity[i] * expand(equation_);
  }

  void add_interior_faces() {
    for (const Expr& jet : jets_of(expand(equation_))) {
      if (jet.order() > law_.order && space_order_of(jet, domain_) == law_.order)
        unsupported(
            "a third or fourth derivative in space is differentiated in time too, which the penalties do not cover");
    }
    Normal normal(domain_.dimension());
    for (int i = 0; i < dimension_; ++i) normal[i] = face_normal(i);
    const auto beyond = [&](const Expr& e) {
      return rewrite(e, [&](const Expr& node) -> std::optional<Expr> {
        if (node.op() != problems::Op::jet) return std::nullopt;
        return traced(node, problems::Trace::from_neighbour);
      });
    };
    const Expr jump = slope(normal) - beyond(slope(normal));
    const Expr mean = (normal_moment(normal) + beyond(normal_moment(normal))) / 2;
    add(form_.interior_faces, penalty(normal) * jump - mean, jump);
    add_moment_of_test(form_.interior_faces, -jump, mean);
    // A third derivative carries the slope as a first one carries a value, and this takes it from upstream.
    if (law_.order == 3) add(form_.interior_faces, abs(dispersion(normal)) / 2 * jump, jump);

    // A kink is a second derivative that lives on the face. Left out of the lower terms, it would cost an order or two.
    Form lower{{test(), law_.source}};
    for (int i = 0; i < dimension_; ++i) lower[test({i})] = -law_.flux[i];
    for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
      Expr kink;
      for (int i = 0; i < dimension_; ++i)
        kink += normal[i] * (beyond(Expr::jet(unknown, {i})) - Expr::jet(unknown, {i}));
      for (const auto& [tested, coefficient] : lower) {
        const Expr weight = along_normal(coefficient, unknown, 2, normal) / 2;
        form_.interior_faces[tested] += weight * kink;
        form_.interior_faces[beyond(tested)] += beyond(weight) * kink;
      }
    }
  }

  void add_essential(int side, const Expr& condition) {
    // Residuals add up where sides meet, so they are brought to one sign and size.
    const Expr weight = partial(condition, test());
    form_.sides[side].essential[unknown_] = weight.is_constant() && !weight.is(0) ? condition / weight : condition;
  }

  void add_flux_side(int side, const std::vector<Expr>& conditions) {
    const Normal normal = domain_.normal(side);
    const Expr unconditioned = dot(law_.flux, normal);
    Expr outflow = conditions.empty() ? unconditioned : with_condition(unconditioned, conditions[0], 1, side);
    // Other unknowns' slopes, and rates of slopes, are given too. Left to the elements, they would cost an order.
    const auto all_conditions = numerics::conditions_by_unknown(problem_, side);
    for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
      for (Expr condition : all_conditions[unknown]) {
        const Expr weight = along_normal(condition, unknown, 1, normal);
        if (weight.is(0) || space_order_of(condition, domain_) != 1) continue;
        for (int rate = 0; rate <= (domain_.has_time() ? 2 : 0) && order_of(condition) == 1 + rate; ++rate) {
          if (rate > 0 || unknown != unknown_)
            outflow -= along_normal(outflow, unknown, 1, normal, rate) / weight * condition;
          condition = differentiate(condition, domain_.time_axis());
        }
      }
    }
    if (!conditions.empty() && outflow == unconditioned)
      refuse(side, "gives a derivative, but its equation has no flux through it");
    form_.sides[side].natural[test()] += outflow;
  }

  /// At third order, a given slope makes a kink on the side, and a given second derivative enters the flux.
  void add_dispersive_side(int side, bool value_given, const std::vector<Expr>& conditions) {
    const Normal normal = domain_.normal(side);
    Form& natural = form_.sides[side].natural;
    Expr outflow = dot(law_.flux, normal);
    for (const Expr& condition : conditions) {
      if (space_order_of(condition, domain_) == 1) {
        const Expr mismatch = slope(normal) - with_condition(slope(normal), condition, 1, side);
        natural[test()] -= along_normal(law_.source, unknown_, 2, normal) * mismatch;
        for (int i = 0; i < dimension_; ++i)
          natural[test({i})] += along_normal(law_.flux[i], unknown_, 2, normal) * mismatch;
      } else {
        if (value_given) refuse(side, "gives a value and a second derivative, which both settle its flux");
        outflow = with_condition(outflow, condition, 2, side);
      }
    }
    if (!value_given) natural[test()] += outflow;
  }

  /// A slope is imposed by Nitsche's method, and a moment or a shear force takes the place of the one in the weak form.
  void add_plate_side(int side, bool value_given, const std::vector<Expr>& conditions) {
    if (conditions.size() != (value_given ? 1U : 2U)) refuse(side, "needs two conditions");
    const Normal normal = domain_.normal(side);
    Form& natural = form_.sides[side].natural;
    const Expr& first = conditions[0];
    if (space_order_of(first, domain_) == 1) {
      const Expr mismatch = slope(normal) - with_condition(slope(normal), first, 1, side);
      add(natural, 2 * penalty(normal) * mismatch - normal_moment(normal), slope(normal));
      add_moment_of_test(natural, -mismatch, normal_moment(normal));
    } else {
      add(natural, -with_condition(normal_moment(normal), first, 2, side), slope(normal));
    }
    if (value_given) return;
    const Expr third = test({0, 0, 0});
    if (dimension_ > 1 || !depends_on(conditions[1], third) || !is_linear(conditions[1])) {
      refuse(side, "leaves the deflection free, which only the end of a beam may, with a given shear force");
    }
    const Expr given = -substitute(conditions[1], {{third, 0}}) / partial(conditions[1], third);
    natural[test()] += normal[0] * substitute(law_.flux[0] + differentiate(law_.moment[0][0], 0), {{third, given}});
  }

  const Problem& problem_;
  const problems::Domain& domain_;
  int dimension_;
  int unknown_;
  int degree_;
  Expr equation_;
  ConservationLaw law_;
  WeakForm& form_;
};

}  // namespace

WeakForm derive_weak_form(const Problem& problem, const std::vector<int>& degrees, const numerics::ThinLoads* thin,
                          Pairing pairing) {
  WeakForm form{.cells = {}, .interior_faces = {}, .sides = std::vector<WeakForm::Side>(problem.domain.sides.size())};
  const auto split_off_load = [&](Expr& relation, int unknown, int side) {
    if (thin == nullptr) return;
    const auto [rest, load] = thin->split(relation, side);
    relation = rest;
    if (!load.is(0)) form.loads.push_back({unknown, side, load});
  };
  Problem continuous = problem;
  std::vector<int> governing = governing_equations(problem);
  if (pairing == Pairing::in_order) std::ranges::sort(governing);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    Expr& equation = continuous.equations[governing[unknown]];
    equation = weighted_at_an_axis(with_continuous_coefficients(equation, problem.domain), problem.domain);
    split_off_load(equation, unknown, problems::Region::inside);
  }
  const ShockViscosity shocks = shock_viscosity_for(continuous, std::ranges::max(degrees));
  form.cells = shocks.cells;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
    FormBuilder(continuous, unknown, governing[unknown], degrees[unknown], form)
        .build(pairing, shocks.streamline_shares[unknown]);
  for (int side = 0; side < std::ssize(form.sides); ++side) {
    for (auto& [test, coefficient] : form.sides[side].natural) {
      if (test.order() == 0 && !coefficient.has(problems::Op::slot)) split_off_load(coefficient, test.index(), side);
    }
  }
  return form;
}

}  // namespace pdetrial::fem
