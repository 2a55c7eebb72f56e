#pragma once

#include "solvers/method.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::fdm {

/// Finite differences of order 2 or 4 on boxes, with stencils derived from the equation.
std::unique_ptr<solvers::Method> make_method(std::optional<numerics::Grading> grading = std::nullopt);

}  // namespace pdetrial::fdm
