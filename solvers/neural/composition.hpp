#pragma once

#include <vector>

#include "solvers/neural/engine/engine.hpp"
#include "solvers/neural/trial.hpp"

namespace pdetrial::neural {

/// Expressions in the unknowns, rewritten in the channels of the network's outputs.
struct Composition {
  Channels channels;
  std::vector<Expr> expressions;
  /// The slots that stand for the columns which a pass's head receives.
  std::vector<Expr> outputs;
};

/// Puts the trial functions in place of the unknowns. Derivatives that only occur in a fixed combination, as in a
/// Laplacian or in u_t - u_xx, share a channel.
Composition compose(const std::vector<Expr>& expressions, const Trial& trial, const Network& network);

}  // namespace pdetrial::neural
