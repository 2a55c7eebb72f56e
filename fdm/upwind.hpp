#pragma once

#include "solvers/numerics/grid.hpp"
#include "solvers/numerics/structure.hpp"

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
  /// of a nonlinear flux are limited, so that a shock does not ring.
  [[nodiscard]] Expr for_flux(const numerics::DivergenceForm::Term& term) const;

 private:
  const numerics::Grid& grid_;
  int unknown_;
  int order_;
  std::optional<numerics::Convection> convection_;
  /// Of the unknown, and of each axis.
  double size_ = 1;
  std::vector<double> lengths_;
};

/// The steps in time in which no nonlinear wave crosses more than one cell of `grid`, judged from the given values; 0
/// where diffusion keeps fronts wider than a cell.
double steps_for_shocks(const problems::Problem& problem, int grid);

/// Whether waves can steepen into fronts that a fine grid does not resolve. Only the differences are built to carry
/// those.
bool has_shocks(const problems::Problem& problem);

}  // namespace pdetrial::fdm
