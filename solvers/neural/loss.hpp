#pragma once

#include <optional>
#include <vector>

#include "solvers/neural/sampling.hpp"
#include "solvers/neural/trial.hpp"

namespace pdetrial::neural {

/// One part of a loss: the mean, over points of one place, of the squares of some expressions in the unknowns.
struct Term {
  /// A side, or `Request::inside`.
  int side = Request::inside;
  std::vector<Expr> expressions;
  /// An energy is summed as it is. Only a loss of squares suits Gauss-Newton.
  bool squared = true;
  /// Points of its own, which no sampler replaces.
  std::optional<Matrix> points{};
};

/// What a loss is made from.
struct LossContext {
  const Problem& problem;
  const problems::Scales& scales;
  const Trial& trial;
  const solvers::Options& options;
};

/// The equations, each divided by the typical size of its largest term.
Term equation_term(const LossContext& context);
/// A term for each side with conditions that are not built in, and one for each constraint. Each residual is divided
/// by its typical size, and each mean square multiplied by the option `penalty`.
std::vector<Term> penalty_terms(const LossContext& context);
/// Both of these.
std::vector<Term> residual_terms(const LossContext& context);

}  // namespace pdetrial::neural
