#include "problems/symbolic/expression.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "problems/symbolic/arithmetic.hpp"
#include "problems/symbolic/field.hpp"

namespace pdetrial::problems {
namespace {

constexpr int max_depth = 2000;  // every walk over an expression is recursive
constexpr double max_unrolled_power = 16;

Expr folded(Op op, const std::vector<Expr>& operands) {
  std::array<double, 3> values{};
  std::ranges::transform(operands, values.begin(), &Expr::value);
  double result = 0;
  with_arithmetic(op, [&](auto function) { result = function(values[0], values[1], values[2]); });
  return result;
}

Expr integer_power(const Expr& base, int exponent) {
  if (exponent < 0) return 1 / integer_power(base, -exponent);
  if (exponent == 0) return 1;
  const Expr half = integer_power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

/// Expects a constant factor first.
std::optional<Expr> simplified_product(const Expr& a, const Expr& b) {
  if (a.is(0)) return 0;
  if (a.is(1)) return b;
  const auto is_scaled = [](const Expr& e) { return e.op() == Op::multiply && e[0].is_constant(); };
  if (a.is_constant()) return is_scaled(b) ? std::optional(a.value() * b[0].value() * b[1]) : std::nullopt;
  if (is_scaled(a)) return a[0] * (a[1] * b);
  if (is_scaled(b)) return b[0] * (a * b[1]);
  return std::nullopt;
}

std::optional<Expr> simplified(Op op, const std::vector<Expr>& operands) {
  if (std::ranges::all_of(operands, &Expr::is_constant)) return folded(op, operands);
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  switch (op) {
    case Op::add:
      if (a.is(0)) return b;
      if (a == b) return 2 * a;
      break;
    case Op::subtract:
      if (b.is(0)) return a;
      if (a.is(0)) return -b;
      if (a == b) return 0;
      break;
    case Op::multiply:
      return simplified_product(a, b);
    case Op::divide:
      if (a.is(0) || b.is(1)) return a;
      if (a == b) return 1;
      break;
    case Op::power:
      if (b.is(0.5)) return sqrt(a);
      if (b.is_constant() && b.value() == std::round(b.value()) && std::abs(b.value()) <= max_unrolled_power) {
        return integer_power(a, static_cast<int>(b.value()));
      }
      break;
    case Op::select:
      if (a.is_constant()) return a.is(0) ? b : operands[1];
      if (operands[1] == b) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

Derivative extended(Derivative derivative, int axis) {
  derivative.insert(std::ranges::upper_bound(derivative, axis), axis);
  return derivative;
}

Derivative reduced(Derivative derivative, int axis) {
  derivative.erase(std::ranges::find(derivative, axis));
  return derivative;
}

Expr::Expr(Node node) {
  const std::array<std::uint64_t, 4> head{static_cast<std::uint64_t>(node.op), std::bit_cast<std::uint64_t>(node.value),
                                          static_cast<std::uint64_t>(node.index), node.data ? node.data->id() : 0};
  node.id = hash_of(node.derivative, hash_of(head));
  if (node.trace != Trace::plain) node.id = hash_of(std::array{node.trace}, node.id);
  if (node.op == Op::slot) node.id = hash_of(node.slot_kind.name, node.id);
  node.ops.set(static_cast<std::size_t>(node.op));
  for (const Expr& operand : node.operands) {
    node.id = hash_of(std::array{node.id, operand.id()});
    node.ops |= operand.node_->ops;
    node.depth = std::max(node.depth, operand.node_->depth + 1);
  }
  if (node.depth > max_depth) throw InputError("the expression is more than {} operations deep", max_depth);
  if (node.derivative.size() > max_derivative_order)
    throw InputError("a derivative has an order above {}", max_derivative_order);
  node_ = std::make_shared<const Node>(std::move(node));
}

Expr::Expr(double value) : Expr(Node{.value = value + 0.0}) {}  // adding zero turns -0 into 0

Expr Expr::axis(int index) { return Expr(Node{.op = Op::axis, .index = index}); }

Expr Expr::jet(int unknown, Derivative derivative, Trace trace) {
  return Expr(Node{.op = Op::jet, .index = unknown, .trace = trace, .derivative = std::move(derivative)});
}

Expr Expr::slot(SlotKind kind, int index) { return Expr(Node{.op = Op::slot, .index = index, .slot_kind = kind}); }

Expr Expr::diff(const Expr& operand, int axis) {
  return operand.is_constant() ? Expr(0) : Expr(Node{.op = Op::diff, .index = axis, .operands = {operand}});
}

Expr Expr::field(std::shared_ptr<const Field> data, std::vector<Expr> coordinates, Derivative derivative) {
  return Expr(Node{.op = Op::field,
                   .derivative = std::move(derivative),
                   .operands = std::move(coordinates),
                   .data = std::move(data)});
}

Expr Expr::apply(Op op, std::vector<Expr> operands) {
  if (op == Op::add || op == Op::multiply) {
    std::ranges::sort(operands, {}, [](const Expr& e) { return std::pair(!e.is_constant(), e.id()); });
  }
  if (auto simpler = simplified(op, operands)) return *simpler;
  return Expr(Node{.op = op, .operands = std::move(operands)});
}

Expr Expr::with(std::vector<Expr> operands) const {
  if (operands == this->operands()) return *this;
  if (op() == Op::diff) return diff(operands[0], index());
  if (op() == Op::field) return field(data(), std::move(operands), derivative());
  return apply(op(), std::move(operands));
}

Expr operator+(const Expr& a, const Expr& b) { return Expr::apply(Op::add, {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return Expr::apply(Op::subtract, {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return Expr::apply(Op::multiply, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return Expr::apply(Op::divide, {a, b}); }
Expr operator-(const Expr& a) { return -1 * a; }
Expr& operator+=(Expr& a, const Expr& b) { return a = a + b; }
Expr& operator-=(Expr& a, const Expr& b) { return a = a - b; }
Expr& operator*=(Expr& a, const Expr& b) { return a = a * b; }
Expr pow(const Expr& base, const Expr& exponent) { return Expr::apply(Op::power, {base, exponent}); }
Expr sqrt(const Expr& a) { return Expr::apply(Op::sqrt, {a}); }
Expr exp(const Expr& a) { return Expr::apply(Op::exp, {a}); }
Expr abs(const Expr& a) { return Expr::apply(Op::abs, {a}); }
Expr less(const Expr& a, const Expr& b) { return Expr::apply(Op::less, {a, b}); }

Expr select(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return Expr::apply(Op::select, {condition, then, otherwise});
}

Expr traced(const Expr& jet, Trace trace) { return Expr::jet(jet.index(), jet.derivative(), trace); }

Expr dot(const std::vector<Expr>& a, const std::vector<Expr>& b) {
  Expr sum;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace pdetrial::problems
