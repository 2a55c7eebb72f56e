#include "problems/symbolic/interval.hpp"

#include <numbers>

namespace pdetrial::problems {
namespace {

using std::numbers::pi;

constexpr Interval one{1, 1};

/// An end that is no number, as infinity less infinity, could be anything.
Interval between(double lower, double upper) {
  return {std::isnan(lower) ? -HUGE_VAL : lower, std::isnan(upper) ? HUGE_VAL : upper};
}

double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Interval clamped(const Interval& a, double lowest, double highest) {
  return {std::clamp(a.lower, lowest, highest), std::clamp(a.upper, lowest, highest)};
}

Interval absolute(const Interval& a) { return {a.distance_from_zero(), a.magnitude()}; }

Interval rising(double (*function)(double), const Interval& a) { return {function(a.lower), function(a.upper)}; }

/// Whether the interval holds `phase` plus a whole number of periods.
bool holds_phase(const Interval& a, double phase, double period) {
  return !(std::ceil((a.lower - phase) / period) > (a.upper - phase) / period);
}

Interval wave(double (*function)(double), double peak, const Interval& a) {
  if (!(a.width() < 2 * pi)) return {-1, 1};
  const Interval ends = hull(Interval::of(function(a.lower)), Interval::of(function(a.upper)));
  return {holds_phase(a, peak + pi, 2 * pi) ? -1 : ends.lower, holds_phase(a, peak, 2 * pi) ? 1 : ends.upper};
}

Interval power(const Interval& base, const Interval& exponent) {
  const bool whole = exponent.width() == 0 && exponent.lower == std::round(exponent.lower);
  const Interval size = whole ? absolute(base) : clamped(base, 0, HUGE_VAL);
  const Interval result = range_of(Op::exp, exponent * range_of(Op::log, size));
  if (!whole || std::fmod(exponent.lower, 2) == 0 || base.lower >= 0) return result;
  return base.upper <= 0 ? -result : hull(-result, result);
}

Interval angle(const Interval& y, const Interval& x) {
  if (x.lower <= 0 && y.lower <= 0 && y.upper >= 0) return {-pi, pi};  // on the cut, or at the origin
  const auto [lowest, highest] = std::minmax({std::atan2(y.lower, x.lower), std::atan2(y.lower, x.upper),
                                              std::atan2(y.upper, x.lower), std::atan2(y.upper, x.upper)});
  return {lowest, highest};
}

}  // namespace

Interval operator+(const Interval& a, const Interval& b) { return between(a.lower + b.lower, a.upper + b.upper); }
Interval operator-(const Interval& a) { return {-a.upper, -a.lower}; }
Interval operator-(const Interval& a, const Interval& b) { return a + -b; }

Interval operator*(const Interval& a, const Interval& b) {
  const auto [lowest, highest] =
      std::minmax({times(a.lower, b.lower), times(a.lower, b.upper), times(a.upper, b.lower), times(a.upper, b.upper)});
  return {lowest, highest};
}

Interval operator/(const Interval& a, const Interval& b) {
  if (b.is_zero()) return a * Interval::of(HUGE_VAL);  // as x/sqrt(t) is at t = 0
  if (b.has_both_signs()) return a * Interval::everything();
  return a * Interval{b.upper == 0 ? -HUGE_VAL : 1 / b.upper, b.lower == 0 ? HUGE_VAL : 1 / b.lower};
}

Interval square(const Interval& a) { return absolute(a) * absolute(a); }

Interval hull(const Interval& a, const Interval& b) { return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)}; }

Interval range_of(Op op, const Interval& a, const Interval& b) {
  // clang-format off
  switch (op) {
    case Op::add:      return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide:   return a / b;
    case Op::power:    return power(a, b);
    case Op::atan2:    return angle(a, b);
    case Op::sin:      return wave(std::sin, pi / 2, a);
    case Op::cos:      return wave(std::cos, 0, a);
    case Op::tan:      return holds_phase(a, pi / 2, pi) ? Interval::everything() : rising(std::tan, a);
    case Op::asin:     return rising(std::asin, clamped(a, -1, 1));
    case Op::acos:     return Interval::of(pi / 2) - range_of(Op::asin, a);
    case Op::atan:     return rising(std::atan, a);
    case Op::sinh:     return rising(std::sinh, a);
    case Op::cosh:     return rising(std::cosh, absolute(a));
    case Op::tanh:     return rising(std::tanh, a);
    case Op::exp:      return rising(std::exp, a);
    case Op::log:      return rising(std::log, clamped(a, 0, HUGE_VAL));
    case Op::sqrt:     return rising(std::sqrt, clamped(a, 0, HUGE_VAL));
    case Op::erf:      return rising(std::erf, a);
    case Op::abs:      return absolute(a);
    case Op::less:     return {a.upper < b.lower ? 1.0 : 0.0, a.lower < b.upper ? 1.0 : 0.0};
    default:           return Interval::everything();
  }
  // clang-format on
}

Interval slope_of(Op op, int operand, const Interval& a, const Interval& b, const Interval& result) {
  const bool first = operand == 0;
  // clang-format off
  switch (op) {
    case Op::add:      return one;
    case Op::subtract: return first ? one : -one;
    case Op::multiply: return first ? b : a;
    case Op::divide:   return first ? one / b : -result / b;
    case Op::power:    return first ? b * power(a, b - one) : result * range_of(Op::log, a);
    case Op::atan2:    return (first ? b : -a) / (square(a) + square(b));
    case Op::sin:      return range_of(Op::cos, a);
    case Op::cos:      return -range_of(Op::sin, a);
    case Op::tan:      return one + square(result);
    case Op::asin:     return one / range_of(Op::sqrt, one - square(a));
    case Op::acos:     return -one / range_of(Op::sqrt, one - square(a));
    case Op::atan:     return one / (one + square(a));
    case Op::sinh:     return range_of(Op::cosh, a);
    case Op::cosh:     return range_of(Op::sinh, a);
    case Op::tanh:     return one - square(result);
    case Op::exp:      return result;
    case Op::log:      return one / clamped(a, 0, HUGE_VAL);
    case Op::sqrt:     return Interval::of(0.5) / result;
    case Op::erf:      return Interval::of(2 * std::numbers::inv_sqrtpi) * range_of(Op::exp, -square(a));
    case Op::abs:      return {a.lower < 0 ? -1.0 : 1.0, a.upper > 0 || a.lower >= 0 ? 1.0 : -1.0};
    default:           return {};
  }
  // clang-format on
}

}  // namespace pdetrial::problems
