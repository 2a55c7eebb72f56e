#pragma once

#include "problems/case.hpp"

namespace pdetrial::problems {

/// Throws InputError on what can be shown to be wrong, and lets all else pass:
/// data that are not finite; the wrong number of initial conditions, or of boundary conditions for a scalar elliptic,
/// parabolic or wave equation; an exact solution that fails an equation or condition; and pure-flux data that do not
/// balance or leave a constant free.
void check(const Case& subject);

}  // namespace pdetrial::problems
