#pragma once

#include "problems/problem.hpp"

namespace pdetrial::numerics {

/// The same problem, with each term c(u)*u_t whose capacity c jumps at fixed values of u written as c₀*u_t + L_t. The
/// latent heat L is a further unknown, and a function of u. A node that passes through a narrow melting range within
/// one step then still takes up all of it. A problem with no such term is returned as it is.
problems::Problem with_latent_heats(const problems::Problem& problem);

/// Whether an unknown is such a latent heat, and so no part of the answer.
bool is_latent_heat(const problems::Problem& problem, int unknown);

}  // namespace pdetrial::numerics
