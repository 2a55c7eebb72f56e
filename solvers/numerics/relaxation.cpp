#include "solvers/numerics/relaxation.hpp"

#include "solvers/numerics/sparse_solver.hpp"
#include "solvers/numerics/step_control.hpp"

namespace pdetrial::numerics {

std::optional<Vector> relax(DiscreteSystem& system, const SparseMatrix& stiffness, const Dofs& dofs, Vector values,
                            const solvers::Monitor& monitor) {
  constexpr int most_steps = 80;
  constexpr double near_enough = 1e-9;
  constexpr double most_viscosity = 1e6;
  SparseSolver yardstick(dofs);
  SparseSolver solver(dofs);
  if (!yardstick.factorise(stiffness)) return std::nullopt;
  const auto residual_at = [&](const Vector& at) { return system.residual({.rates = {at}}); };
  const auto size_of = [&](const Vector& residual) {
    return yardstick.solve(residual).cwiseQuotient(dofs.scale).norm();
  };
  Vector residual = residual_at(values);
  const double first_size = size_of(residual);
  double size = first_size;
  double viscosity = 1;
  for (int step = 0; step < most_steps && viscosity < most_viscosity; ++step) {
    require_time(monitor);
    if (!solver.factorise(system.jacobian({.rates = {values}}, 0) + viscosity * stiffness)) return std::nullopt;
    const Vector next = values - solver.solve(residual);
    const Vector next_residual = residual_at(next);
    const double next_size = size_of(next_residual);
    if (!(next_size < 1.1 * size)) {
      viscosity *= 4;
      continue;
    }
    viscosity /= 3;
    values = next;
    residual = next_residual;
    size = next_size;
    if (size < near_enough * first_size) return values;
  }
  return std::nullopt;
}

}  // namespace pdetrial::numerics
