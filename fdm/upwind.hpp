#pragma once

#include <map>

#include "solvers/numerics/grid.hpp"
#include "solvers/numerics/shocks.hpp"

/// Leaning on the upstream side, at no loss of order, by just as much as stops a cell from feeling its downstream
/// neighbour. That is not at all up to a cell Péclet number of 2.
namespace pdetrial::fdm {

using problems::Expr;

class Upwinding {
 public:
  /// `grid` must outlive it.
  Upwinding(const problems::Problem& problem, const numerics::Grid& grid, int unknown, int order);

  /// What is added at nodes to the part of the equation that is no flux.
  [[nodiscard]] Expr for_rest(const Expr& rest) const;
  /// What is added to a flux in the middles of cells: Rusanov's flux less the central one. At second order, the slopes
  /// of a nonlinear flux are limited, so that a shock does not ring. Coupled waves all lean by the speed of the
  /// fastest.
  [[nodiscard]] Expr for_flux(const numerics::DivergenceForm::Term& term) const;

 private:
  /// Replacements of values in the middle of a cell, as the nodes before it and those after it see them.
  struct Views {
    std::map<Expr, Expr> before;
    std::map<Expr, Expr> after;
  };

  [[nodiscard]] Views views_along(int axis, bool are_limited) const;

  const numerics::Grid& grid_;
  int unknown_;
  int order_;
  /// At most one of these.
  std::optional<numerics::SteepeningWaves> coupled_waves_;
  std::optional<numerics::Convection> convection_;
  /// Of each unknown, and of each axis.
  std::vector<double> sizes_;
  std::vector<double> lengths_;
};

}  // namespace pdetrial::fdm
