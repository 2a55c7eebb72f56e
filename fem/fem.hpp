#pragma once

#include "solvers/method.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::fem {

/// Continuous Lagrange elements on simplices, with a weak form derived from the equation.
std::unique_ptr<solvers::Method> make_method(std::optional<numerics::Grading> grading = std::nullopt);

/// In the mesh of a shape.
double count_triangles(const numerics::Spacing& spacing);

}  // namespace pdetrial::fem
