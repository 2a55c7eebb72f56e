#pragma once

#include <algorithm>
#include <cmath>

#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// The numbers between two ends, which may be infinite. Ends are rounded to nearest, not outwards: intervals serve to
/// find features here, and prove nothing in the last bit.
struct Interval {
  double lower = 0;
  double upper = 0;

  static Interval of(double value) { return {value, value}; }
  static Interval everything() { return {-HUGE_VAL, HUGE_VAL}; }

  [[nodiscard]] double width() const { return lower == upper ? 0 : upper - lower; }
  /// The greatest absolute value, and the least.
  [[nodiscard]] double magnitude() const { return std::max(-lower, upper); }
  [[nodiscard]] double distance_from_zero() const { return std::max({lower, -upper, 0.0}); }
  [[nodiscard]] bool has_both_signs() const { return lower < 0 && upper > 0; }
  [[nodiscard]] bool is_zero() const { return lower == 0 && upper == 0; }
};

Interval operator+(const Interval& a, const Interval& b);
Interval operator-(const Interval& a);
Interval operator-(const Interval& a, const Interval& b);
/// Zero times infinity is zero.
Interval operator*(const Interval& a, const Interval& b);
Interval operator/(const Interval& a, const Interval& b);
Interval square(const Interval& a);
Interval hull(const Interval& a, const Interval& b);

/// The range of an operation from `Op::add` to `Op::less`, over the part of its operands where it is defined.
Interval range_of(Op op, const Interval& a, const Interval& b = {});
/// The range of its derivative by operand 0 or 1, given the range of its `result`.
Interval slope_of(Op op, int operand, const Interval& a, const Interval& b, const Interval& result);

}  // namespace pdetrial::problems
