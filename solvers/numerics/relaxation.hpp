#pragma once

#include <optional>

#include "solvers/monitor.hpp"
#include "solvers/numerics/discrete_system.hpp"
#include "solvers/numerics/sparse_solver.hpp"

namespace pdetrial::numerics {

/// Moves towards a root of a steady system whose Jacobian is too near singular for Newton's method. Each step adds a
/// multiple of `stiffness`, a regular matrix of the same pattern, to the Jacobian, and that fades as the residual
/// falls. Nothing where the residual does not fall.
std::optional<Vector> relax(DiscreteSystem& system, const SparseMatrix& stiffness, const Dofs& dofs, Vector values,
                            const solvers::Monitor& monitor);

}  // namespace pdetrial::numerics
