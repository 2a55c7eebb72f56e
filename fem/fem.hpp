#pragma once

#include "solvers/method.hpp"

namespace pdetrial::fem {

/// Continuous Lagrange elements on simplices, with a weak form derived from the equation.
std::unique_ptr<solvers::Method> make_method();

}  // namespace pdetrial::fem
