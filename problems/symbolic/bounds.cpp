#include "problems/symbolic/bounds.hpp"

#include "problems/symbolic/arithmetic.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/field.hpp"

namespace pdetrial::problems {
namespace {

using Operands = std::array<const Enclosure*, max_axes>;

/// The chain rule, for one operand.
void add_change(Enclosure& result, const Interval& slope, const Enclosure& operand) {
  for (int axis = 0; axis < max_axes; ++axis) {
    if (!operand.change[axis].is_zero()) result.change[axis] = result.change[axis] + slope * operand.change[axis];
  }
  result.continuous = result.continuous && operand.continuous;
}

Enclosure enclose_axis(const Box& box, int axis) {
  Enclosure result{{box.lower[axis], box.upper[axis]}, {}, (box.lower[axis] + box.upper[axis]) / 2, true};
  result.change[axis] = Interval::of((box.upper[axis] - box.lower[axis]) / 2);
  return result;
}

Enclosure enclose_field(const Expr& e, const Operands& operands) {
  std::array<Interval, max_axes> ranges{};
  std::array<double, max_axes> centre{};
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    ranges[i] = operands[i]->range;
    centre[i] = operands[i]->at_centre;
  }
  const Field::Extremes extremes = e.data()->extremes(ranges);
  Enclosure result{extremes.values, {}, e.data()->at(centre, e.derivative()), e.order() == 0};
  if (e.order() > 0) result.range = e.order() == 1 ? extremes.slopes[e.derivative()[0]] : Interval::everything();
  for (std::size_t i = 0; i < e.operands().size(); ++i) add_change(result, extremes.slopes[i], *operands[i]);
  return result;
}

Enclosure enclose_choice(const Enclosure& condition, const Enclosure& then, const Enclosure& otherwise) {
  if (condition.range.is_zero()) return otherwise;
  if (condition.range.distance_from_zero() > 0) return then;
  Enclosure result{
      hull(then.range, otherwise.range), {}, (condition.at_centre != 0 ? then : otherwise).at_centre, false};
  for (int axis = 0; axis < max_axes; ++axis) result.change[axis] = hull(then.change[axis], otherwise.change[axis]);
  return result;
}

Enclosure enclose_operation(Op op, int count, const Enclosure& a, const Enclosure& b) {
  const bool is_square = op == Op::multiply && &a == &b;
  Enclosure result{is_square ? square(a.range) : range_of(op, a.range, b.range), {}, 0, true};
  with_arithmetic(op, [&](auto function) { result.at_centre = function(a.at_centre, b.at_centre, 0); });
  if (result.range.width() == 0) return result;
  for (int operand = 0; operand < count; ++operand)
    add_change(result, slope_of(op, operand, a.range, b.range, result.range), operand == 0 ? a : b);
  const bool crosses_pole = std::isinf(result.range.lower) && std::isinf(result.range.upper);
  const bool crosses_cut = op == Op::atan2 && result.range.width() > 6;
  if (op == Op::less || crosses_pole || crosses_cut) result.continuous = false;
  return result;
}

void tighten_by_slopes(Enclosure& enclosure) {
  double reach = 0;
  for (const Interval& change : enclosure.change) reach += change.magnitude();
  if (!enclosure.continuous || !std::isfinite(enclosure.at_centre + reach)) return;
  const double centre = enclosure.at_centre;
  enclosure.range = {std::min(centre, std::max(enclosure.range.lower, centre - reach)),
                     std::max(centre, std::min(enclosure.range.upper, centre + reach))};
}

}  // namespace

Bounds::Bounds(const std::vector<Expr>& roots) {
  for_each_node(roots, [&](const Expr& e) {
    Node node{.expression = e, .operands = {}};
    for (int i = 0; i < std::ssize(e.operands()); ++i) node.operands.at(i) = place_of(e[i]);
    places_.emplace(e.id(), nodes_.size());
    nodes_.push_back(std::move(node));
  });
}

void Bounds::enclose(const Box& box, std::vector<Enclosure>& result) const {
  result.resize(nodes_.size());
  for (std::size_t place = 0; place < nodes_.size(); ++place) {
    const auto& [e, from] = nodes_[place];
    const Operands operands{&result[from[0]], &result[from[1]], &result[from[2]], &result[from[3]]};
    const auto count = static_cast<int>(e.operands().size());
    if (e.is_constant()) {
      result[place] = {Interval::of(e.value()), {}, e.value(), true};
    } else if (e.op() == Op::axis) {
      result[place] = enclose_axis(box, e.index());
    } else if (e.op() == Op::field) {
      result[place] = enclose_field(e, operands);
    } else if (e.op() == Op::select) {
      result[place] = enclose_choice(*operands[0], *operands[1], *operands[2]);
    } else {
      result[place] = enclose_operation(e.op(), count, *operands[0], *operands[count - 1]);
      tighten_by_slopes(result[place]);
    }
  }
}

}  // namespace pdetrial::problems
