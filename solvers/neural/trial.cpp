#include "solvers/neural/trial.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::neural {
namespace {

/// A condition that gives an unknown's derivative of some order across one end of an axis.
struct Datum {
  int condition;
  problems::Plane plane;
  int order;
  Expr value;
};

/// The conditions on an unknown that could be built in: on each side its value and, after that, its slope.
std::vector<Datum> data_of(const Problem& problem, int unknown) {
  std::vector<Datum> data;
  for (const int order : {0, 1}) {
    for (int i = 0; i < std::ssize(problem.conditions); ++i) {
      const auto& [side, residual] = problem.conditions[i];
      const problems::Plane& plane = *problem.domain.sides[side].plane();
      const auto given = as_assignment(residual);
      const auto on_side = [&](const Datum& datum) { return problem.conditions[datum.condition].side == side; };
      if (given && given->jet == Expr::jet(unknown, Derivative(order, plane.axis)) && given->value.is_smooth() &&
          std::ranges::count_if(data, on_side) == order) {
        data.push_back({i, plane, order, given->value});
      }
    }
  }
  return data;
}

Expr unit_coordinate(const Domain& domain, int axis) {
  return (Expr::axis(axis) - domain.axes[axis].lower) / domain.axes[axis].length();
}

/// For each datum on one axis, the polynomial of least degree that is 1 in that datum and 0 in the others.
std::vector<Expr> hermite_basis(const Domain& domain, const std::vector<Datum>& data) {
  const int axis = data[0].plane.axis;
  // Each datum of each power of the unit coordinate.
  const Matrix data_of_powers = Matrix::NullaryExpr(std::ssize(data), std::ssize(data), [&](Index row, Index power) {
    const Datum& datum = data[row];
    if (!datum.plane.upper) return power == datum.order ? 1.0 : 0.0;
    return datum.order == 0 ? 1.0 : static_cast<double>(power);
  });
  const Matrix coefficients = data_of_powers.inverse().array().round();
  std::vector<Expr> basis(data.size());
  for (Index i = 0; i < coefficients.cols(); ++i) {
    for (Index power = coefficients.rows() - 1; power >= 0; --power)
      basis[i] = basis[i] * unit_coordinate(domain, axis) + coefficients(power, i);
    basis[i] *= std::pow(domain.axes[axis].length(), data[i].order);
  }
  return basis;
}

Expr time_factor(const Expr& time, Conditions conditions) {
  if (conditions == Conditions::exponential_in_time) return 1 - exp(-time);
  if (conditions == Conditions::sigmoid_in_time) return 1 / (1 + exp(-time * exp(-trained_scalar(0)))) - 0.5;
  return time;
}

/// Corrects the lift axis by axis. The multiplier vanishes to the order of the data, and peaks at 1 along each axis.
solvers::BuiltIn interpolate(const Domain& domain, const std::vector<Datum>& data, Conditions conditions) {
  solvers::BuiltIn form{.lift = 0, .multiplier = 1};
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    std::vector<Datum> along;
    std::ranges::copy_if(data, std::back_inserter(along), [&](const Datum& datum) { return datum.plane.axis == axis; });
    if (along.empty()) continue;
    const std::vector<Expr> basis = hermite_basis(domain, along);
    const Expr before = form.lift;
    const Expr unit = unit_coordinate(domain, axis);
    for (std::size_t i = 0; i < along.size(); ++i) {
      const auto& [condition, plane, order, value] = along[i];
      form.lift += basis[i] * (value - substitute(differentiate(before, Derivative(order, axis)),
                                                  {{Expr::axis(axis), domain.position(plane)}}));
      if (axis == domain.time_axis()) {
        form.multiplier *=
            time_factor(unit, conditions) / substitute(time_factor(1, conditions), {{trained_scalar(0), 0}});
      } else {
        const auto on_same_end =
            std::ranges::count(along, plane.upper, [](const Datum& datum) { return datum.plane.upper; });
        form.multiplier *=
            static_cast<double>(along.size()) / static_cast<double>(on_same_end) * (plane.upper ? 1 - unit : unit);
      }
    }
  }
  return form;
}

/// Whether a lift meets its data, and is as periodic as the solution must be.
bool is_sound(const Expr& lift, const std::vector<Datum>& data, const Problem& problem, const problems::Scales& scales,
              int unknown) {
  const Domain& domain = problem.domain;
  const auto vanishes = [&](const Expr& misfit, int side, const Derivative& derivative) {
    const double size = scales.size(Expr::jet(unknown, derivative)) *
                        (1 + 1e-3 * std::abs(scales.offset(unknown)) / scales.size(unknown));
    return (evaluate(misfit, rule(problems::Region(domain, side), {.per_axis = 7}).points).array().abs() <= 1e-9 * size)
        .all();
  };
  for (const auto& [condition, plane, order, value] : data) {
    const Derivative derivative(order, plane.axis);
    if (!vanishes(differentiate(lift, derivative) - value, problem.conditions[condition].side, derivative))
      return false;
  }
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    for (Derivative derivative; domain.axes[axis].periodic && std::ssize(derivative) < space_order(problem, unknown);
         derivative.push_back(axis)) {
      const Expr here = differentiate(lift, derivative);
      if (!vanishes(here - substitute(here, {{Expr::axis(axis), domain.axes[axis].upper}}), domain.side_at(axis, false),
                    derivative))
        return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Expr> Trial::functions() const {
  std::vector<Expr> result;
  result.reserve(forms.size());
  for (int k = 0; k < std::ssize(forms); ++k) result.push_back(forms[k].lift + forms[k].multiplier * Expr::jet(k));
  return result;
}

Trial make_trial(const Problem& problem, const problems::Scales& scales, Conditions conditions,
                 const std::vector<Expr>& given_lift) {
  const Domain& domain = problem.domain;
  const auto in_time = [&](const Datum& datum) { return datum.plane.axis == domain.time_axis(); };
  // The conditions that are left to penalties, group after group, until the lift is sound: none, slopes in space,
  // initial rates, initial values, and all.
  const std::vector<std::function<bool(const Datum&)>> droppable{
      [](const Datum&) { return false; }, [&](const Datum& datum) { return datum.order > 0 && !in_time(datum); },
      [&](const Datum& datum) { return datum.order > 0 && in_time(datum); }, in_time,
      [](const Datum&) { return true; }};

  Trial trial{.forms = {}, .built_in = std::vector<bool>(problem.conditions.size())};
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    std::vector<Datum> data;
    if (conditions != Conditions::penalised && domain.is_box()) data = data_of(problem, unknown);
    solvers::BuiltIn form;
    for (const auto& is_dropped : droppable) {
      std::erase_if(data, is_dropped);
      form = interpolate(domain, data, conditions);
      if (is_sound(form.lift, data, problem, scales, unknown)) break;
    }
    if (data.empty()) form.lift = scales.offset(unknown);
    if (!given_lift.empty()) form.lift = given_lift[unknown];
    form.multiplier *= scales.size(unknown);
    for (const Datum& datum : data) trial.built_in[datum.condition] = true;
    if (form.multiplier.has(problems::Op::slot)) trial.scalars = 1;
    trial.has_lift = trial.has_lift || !data.empty() || !given_lift.empty();
    trial.forms.push_back(form);
  }
  return trial;
}

}  // namespace pdetrial::neural
