#pragma once

#include "problems/problem.hpp"

namespace pdetrial::problems {

struct Case;

/// Whether the conditions in time hold at the upper bound of t, as `terminal` states them.
bool runs_backward(const Domain& domain);

/// Makes the last side of a domain with time its upper bound, and names it "terminal".
void start_from_the_end(Domain& domain);

/// An expression in terms of -t.
Expr mirrored_in_time(const Expr& e, const Domain& domain);

/// Points in terms of -t, if the domain runs backward.
Matrix forward_in_time(Matrix points, const Domain& domain);
/// The problem in terms of -t, if it runs backward. Methods see only this form.
Problem forward_in_time(Problem problem);

/// The same, with the exact solution. The reference file and the names stay as they are.
Case forward_in_time(Case subject);

/// For the end of a message about the forward form of a problem that runs backward.
inline constexpr const char* note_on_mirrored_time = " (with a terminal condition, t is here minus the file's)";

}  // namespace pdetrial::problems
