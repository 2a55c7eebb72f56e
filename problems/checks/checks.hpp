#pragma once

#include "problems/case.hpp"

namespace pdetrial::problems {

/// Throws InputError on what can be shown to be wrong, and lets all else pass: data that are not finite; the wrong
/// number of initial conditions, or of boundary conditions for a scalar elliptic, parabolic or wave equation; an exact
/// solution that fails an equation or condition; and what `checks/ill_posed.hpp` lists.
void check(const Case& subject);

/// What is allowed, but is seldom meant.
std::vector<std::string> remarks_on(const Case& subject);

}  // namespace pdetrial::problems
