#pragma once

#include "solvers/method.hpp"

namespace pdetrial::fdm {

/// Finite differences of order 2 or 4 on boxes, with stencils derived from the equation.
std::unique_ptr<solvers::Method> make_method();

}  // namespace pdetrial::fdm
