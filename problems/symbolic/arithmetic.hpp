#pragma once

#include <cmath>

#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// Calls `use` with the function of three numbers that `op` computes; operands that it lacks are ignored.
/// Constant folding and compiled programs share it, so they round alike.
template <class Use>
[[gnu::always_inline]] inline void with_arithmetic(Op op, const Use& use) {
  using N = double;
  // clang-format off
  switch (op) {
    case Op::add:      use([](N a, N b, N) { return a + b; }); break;
    case Op::subtract: use([](N a, N b, N) { return a - b; }); break;
    case Op::multiply: use([](N a, N b, N) { return a * b; }); break;
    case Op::divide:   use([](N a, N b, N) { return a / b; }); break;
    case Op::power:    use([](N a, N b, N) { return std::pow(a, b); }); break;
    case Op::atan2:    use([](N a, N b, N) { return std::atan2(a, b); }); break;
    case Op::sin:      use([](N a, N, N) { return std::sin(a); }); break;
    case Op::cos:      use([](N a, N, N) { return std::cos(a); }); break;
    case Op::tan:      use([](N a, N, N) { return std::tan(a); }); break;
    case Op::asin:     use([](N a, N, N) { return std::asin(a); }); break;
    case Op::acos:     use([](N a, N, N) { return std::acos(a); }); break;
    case Op::atan:     use([](N a, N, N) { return std::atan(a); }); break;
    case Op::sinh:     use([](N a, N, N) { return std::sinh(a); }); break;
    case Op::cosh:     use([](N a, N, N) { return std::cosh(a); }); break;
    case Op::tanh:     use([](N a, N, N) { return std::tanh(a); }); break;
    case Op::exp:      use([](N a, N, N) { return std::exp(a); }); break;
    case Op::log:      use([](N a, N, N) { return std::log(a); }); break;
    case Op::sqrt:     use([](N a, N, N) { return std::sqrt(a); }); break;
    case Op::erf:      use([](N a, N, N) { return std::erf(a); }); break;
    case Op::abs:      use([](N a, N, N) { return std::abs(a); }); break;
    case Op::less:     use([](N a, N b, N) { return a < b ? 1.0 : 0.0; }); break;
    case Op::select:   use([](N a, N b, N c) { return a != 0 ? b : c; }); break;
    default: break;
  }
  // clang-format on
}

}  // namespace pdetrial::problems
