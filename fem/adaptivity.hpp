#pragma once

#include "fem/elements.hpp"

namespace pdetrial::fem {

/// Refines the mesh where the solution is poorly resolved, until the error is within a tolerance. The error is
/// estimated from a second solve on the same mesh, with another degree.
solvers::Outcome solve_adaptively(const Formulation& formulation, int degree, double tolerance,
                                  solvers::Monitor& monitor);

/// Whether its first mesh has nodes in every feature of the data. If not, it gives no estimate.
bool can_see_all_data(const problems::Problem& problem);

}  // namespace pdetrial::fem
