#pragma once

#include "problems/case.hpp"
#include "problems/quadrature.hpp"
#include "solvers/solution.hpp"

namespace pdetrial::harness {

struct ComputedReference {
  std::shared_ptr<const solvers::Solution> solution;
  /// An estimate of its relative L2 error, for the worst unknown.
  double error;
  /// "fem, degree 3, grid 65"
  std::string origin;
};

/// Solves on ever finer grids with a classical method of high order, up to a fixed size, and keeps the one
/// before the differences on `rule` reach rounding. The result is cached. Nothing where no such method succeeds on two
/// grids.
std::optional<ComputedReference> compute_reference(const problems::Case& subject, const problems::Rule& rule);

}  // namespace pdetrial::harness
