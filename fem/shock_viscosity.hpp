#pragma once

#include "fem/weak_form.hpp"

namespace pdetrial::fem {

/// A viscosity that keeps shocks from ringing, if the problem's waves can steepen. Where the solution bends from node
/// to node as it does at a shock, it is that of first-order upwinding. Elsewhere it falls faster than the error.
struct ShockViscosity {
  Form cells;
  /// By unknown, the share of streamline diffusion to keep. That must fade where a velocity turns, since it would jump
  /// there and stall Newton's method.
  std::vector<Expr> streamline_shares;
};

ShockViscosity shock_viscosity_for(const problems::Problem& problem, int degree);

}  // namespace pdetrial::fem
