#pragma once

#include <optional>

#include "solvers/numerics/structure.hpp"

/// An equation as a balance of fluxes between the cells around nodes. What leaves one cell enters the next, so mass is
/// conserved to rounding, and a shock moves at the speed that the fluxes give it.
namespace pdetrial::fdm {

using numerics::DivergenceForm;
using problems::Expr;
using problems::Problem;

/// An unknown's governing equation, with one flux along each axis for all terms with a constant factor. Beside the
/// fluxes that are written as such, it finds one for a(u)*u_x. If any side gives a flux, it also finds one for each
/// other derivative that has one, such as 2*u_x and k*u_xx. So it does for coupled waves, which have a flux along every
/// axis.
DivergenceForm balance_of(const Problem& problem, int unknown);

/// For each term of a balance, its flux through a side, with the slopes that the side's conditions give put in. Nothing
/// where the unknown's condition there cannot be imposed so, as when it gives a value.
std::optional<std::vector<Expr>> fluxes_through(const Problem& problem, int unknown, const DivergenceForm& balance,
                                                int side);

}  // namespace pdetrial::fdm
