#pragma once

#include <vector>

#include "problems/geometry/domain.hpp"

namespace pdetrial::fem {

using problems::Expr;

/// An equation as `source + sum_i d_i flux[i] + sum_ij d_i d_j moment[i][j]`, ready to be integrated by parts.
/// No part has a derivative in space above half the equation's order, rounded up. The moment is symmetric.
struct ConservationLaw {
  Expr source;
  std::vector<Expr> flux;
  std::vector<std::vector<Expr>> moment;
  /// In space.
  int order = 0;
};

/// Calls `solvers::unsupported` where the equation is not linear in its highest derivatives.
ConservationLaw as_conservation_law(const Expr& equation, const problems::Domain& domain);

/// `equation`, divided by the coefficient of its highest derivative if that jumps, since it could not be moved inside
/// a derivative.
Expr with_continuous_coefficients(const Expr& equation, const problems::Domain& domain);

/// `equation`, divided by the factor of a flux if that has a pole on a side, as 1/x has on the axis of a cylinder. The
/// integrals are then those over the solid.
Expr weighted_at_an_axis(const Expr& equation, const problems::Domain& domain);

}  // namespace pdetrial::fem
