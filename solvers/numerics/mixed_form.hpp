#pragma once

#include "problems/problem.hpp"

namespace pdetrial::numerics {

/// The same problem, with each flux that is an unknown of its own, as q is in q + k*p_x = 0 and q_x = f, put into the
/// other equations and the conditions. What is left is of second order, which nodal values can solve; the flux follows
/// from its own equation. A problem with no such unknown is returned as it is.
problems::Problem with_fluxes_substituted(const problems::Problem& problem);

}  // namespace pdetrial::numerics
