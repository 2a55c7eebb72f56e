#pragma once

#include <bitset>
#include <compare>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace pdetrial::problems {

class Field;

/// A partial derivative as its sorted axes: with axes x, y, the derivative u_xxy is {0, 0, 1}.
using Derivative = std::vector<int>;

inline constexpr std::size_t max_derivative_order = 12;

/// `derivative`, taken once more along `axis`.
Derivative extended(Derivative derivative, int axis);
/// `derivative`, taken once less along `axis`, which it must contain.
Derivative reduced(Derivative derivative, int axis);

/// A problem's hash depends on these numbers, so a new operation goes at the end, and `op_count` follows it.
// clang-format off
enum class Op : std::uint8_t {
  constant,
  axis,    // a coordinate
  jet,     // a derivative of an unknown, or the unknown itself
  slot,    // a free variable to which a method gives its own meaning
  add, subtract, multiply, divide, power, atan2,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, sqrt, erf, abs,
  less,    // 1 or 0
  select,  // the second operand where the first is not 0, else the third
  diff,    // a derivative left unexpanded, which keeps an equation's divergence form
  field,   // tabulated data at the coordinates that are its operands
};
// clang-format on
inline constexpr std::size_t op_count = static_cast<std::size_t>(Op::field) + 1;

/// What a family of slots stands for. Whoever gives it a meaning declares it, and slots of two kinds never meet.
struct SlotKind {
  std::string_view name;
};

/// Where a discretisation has several values of a jet at one place, which of them is meant.
enum class Trace : std::uint8_t {
  plain,
  from_behind,     // by a stencil that leans towards lower coordinates
  from_ahead,      // by one that leans towards higher ones
  from_neighbour,  // in the second of the two cells at a face
};

/// An immutable expression graph. Equal structure gives an equal `id`, which is how common subexpressions are shared.
/// Construction folds constants and drops zeros and ones; it never reorders a sum.
class Expr {
 public:
  Expr(double value = 0);  // NOLINT(google-explicit-constructor): numbers are expressions
  static Expr axis(int index);
  static Expr jet(int unknown, Derivative derivative = {}, Trace trace = Trace::plain);
  static Expr slot(SlotKind kind, int index = 0);
  static Expr diff(const Expr& operand, int axis);
  static Expr field(std::shared_ptr<const Field> data, std::vector<Expr> coordinates, Derivative derivative = {});
  /// An arithmetic operation or function, `Op::add` to `Op::select`.
  static Expr apply(Op op, std::vector<Expr> operands);

  /// The same operation on other operands.
  [[nodiscard]] Expr with(std::vector<Expr> operands) const;

  [[nodiscard]] Op op() const { return node_->op; }
  [[nodiscard]] double value() const { return node_->value; }
  /// Which axis, unknown or slot; for `diff`, the axis.
  [[nodiscard]] int index() const { return node_->index; }
  [[nodiscard]] const Derivative& derivative() const { return node_->derivative; }
  [[nodiscard]] Trace trace() const { return node_->trace; }
  [[nodiscard]] int order() const { return static_cast<int>(node_->derivative.size()); }
  [[nodiscard]] const std::vector<Expr>& operands() const { return node_->operands; }
  [[nodiscard]] const Expr& operator[](int operand) const { return node_->operands[operand]; }
  [[nodiscard]] const std::shared_ptr<const Field>& data() const { return node_->data; }
  [[nodiscard]] std::uint64_t id() const { return node_->id; }

  [[nodiscard]] bool is_constant() const { return op() == Op::constant; }
  [[nodiscard]] bool is(double number) const { return is_constant() && value() == number; }
  /// Whether `op` occurs anywhere in the expression.
  [[nodiscard]] bool has(Op op) const { return node_->ops[static_cast<std::size_t>(op)]; }
  [[nodiscard]] bool may_jump() const { return has(Op::less); }
  [[nodiscard]] bool is_smooth() const { return !has(Op::less) && !has(Op::abs) && !has(Op::field); }

  friend bool operator==(const Expr& a, const Expr& b) { return a.id() == b.id(); }
  friend std::strong_ordering operator<=>(const Expr& a, const Expr& b) { return a.id() <=> b.id(); }

 private:
  struct Node {
    Op op = Op::constant;
    double value = 0;
    int index = 0;
    Trace trace = Trace::plain;
    SlotKind slot_kind{};
    Derivative derivative{};
    std::vector<Expr> operands{};
    std::shared_ptr<const Field> data{};
    std::uint64_t id = 0;
    std::bitset<op_count> ops{};
    int depth = 0;
  };
  explicit Expr(Node node);

  std::shared_ptr<const Node> node_;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr& operator+=(Expr& a, const Expr& b);
Expr& operator-=(Expr& a, const Expr& b);
Expr& operator*=(Expr& a, const Expr& b);
Expr pow(const Expr& base, const Expr& exponent);
Expr sqrt(const Expr& a);
Expr exp(const Expr& a);
Expr abs(const Expr& a);
Expr less(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise);
/// A jet as another trace has it.
Expr traced(const Expr& jet, Trace trace);
Expr dot(const std::vector<Expr>& a, const std::vector<Expr>& b);

}  // namespace pdetrial::problems
