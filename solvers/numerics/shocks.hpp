#pragma once

#include "solvers/numerics/structure.hpp"

/// Waves whose speed depends on the solution, so that they can steepen into shocks.
namespace pdetrial::numerics {

/// Each unknown's equation is inertia * (u_t + sum_j A_j·∇u_j - diffusivity·∇∇u) + ..., axis by axis.
struct SteepeningWaves {
  struct Unknown {
    Expr inertia;
    /// By axis. A speed bounds the eigenvalues of A, or is the unknown's own where the waves are not coupled.
    std::vector<Expr> speeds{};
    std::vector<Expr> diffusivities{};
  };

  std::vector<Unknown> unknowns;
  /// Whether A has entries off its diagonal, as it has for a gas. No unknown then has a velocity of its own.
  bool are_coupled = false;
};

/// Nothing where the equations have no such form, or no speed depends on an unknown.
std::optional<SteepeningWaves> steepening_waves(const Problem& problem);

/// The steps in time in which no such wave crosses more than one cell of `grid`, judged from the given values; 0 where
/// diffusion keeps fronts wider than a cell.
double steps_for_shocks(const Problem& problem, int grid);

/// Those steps, but at least one for each cell and at most 32.
double even_steps_for(const Problem& problem, int grid);

/// Whether waves on a box can steepen into fronts that a fine grid does not resolve.
bool has_shocks(const Problem& problem);

}  // namespace pdetrial::numerics
