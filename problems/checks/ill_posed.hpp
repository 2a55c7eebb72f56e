#pragma once

#include "problems/case.hpp"

/// Each check throws InputError, with the cause, where it can show that there is no one solution which depends
/// continuously on the data, or that the exact solution is none.
namespace pdetrial::problems {

/// Ever shorter waves grow ever faster, as in backward diffusion.
void check_growth_of_short_waves(const Case& subject);
/// In a first-order problem in time, a characteristic enters through a side that does not say what it carries.
void check_inflow(const Case& subject);
/// In a first-order equation, a characteristic joins two given values that it contradicts, or two sides with none.
void check_characteristics(const Case& subject);
/// A hyperbolic equation in x and y is posed as a boundary value problem.
void check_steady_waves(const Case& subject);
/// Every side of a steady diffusion problem gives a flux, and they do not balance the source or leave a constant free.
void check_pure_flux(const Case& subject);
/// The exact solution or its flux jumps where the equation does not let it.
void check_jump_conditions(const Case& subject);
/// The exact solution has a pole inside the domain that only a point source would give it.
void check_point_sources(const Case& subject);

/// The share of their size by which sources and fluxes may fail to balance. Tabulated data are known less well.
double balance_tolerance(const Problem& problem);
/// Whether a coefficient that jumps in space multiplies a second derivative, or the divergence of a flux.
bool has_jump_outside_a_derivative(const Expr& equation, const Domain& domain);

}  // namespace pdetrial::problems
