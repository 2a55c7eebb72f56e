#pragma once

#include <optional>

#include "solvers/numerics/classical.hpp"
#include "solvers/numerics/grid.hpp"

namespace pdetrial::fdm {

/// Solves the second-order stencil of `sum_i a_i u_ii + c u = f` by sine and Fourier transforms, where the coefficients
/// are constant and each axis is periodic or has its values given. The result is that of the general path, to rounding.
/// Nothing for any other problem, a graded grid, a thin load, or a problem that is close to singular.
std::optional<solvers::Outcome> solve_by_transforms(const solvers::Problem& problem,
                                                    const std::shared_ptr<const numerics::Grid>& grid,
                                                    const numerics::ThinLoads& loads, solvers::Monitor& monitor);

}  // namespace pdetrial::fdm
