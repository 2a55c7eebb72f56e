#pragma once

#include "solvers/numerics/classical.hpp"

/// Collocation with one polynomial, or sum of waves, along each axis of a box.
namespace pdetrial::spectral {

double unknowns_on(double grid, const problems::Problem& problem);

/// That collocation takes. On a line, rounding would spoil more.
double most_unknowns(const problems::Problem& problem);

void require_collocation(const problems::Problem& problem, const solvers::Options& options);

/// Whether it can stand in for FFTs, on a problem that suits them.
bool can_collocate(const problems::Problem& problem, const solvers::Options& options);

/// On a given grid. Where the polynomial blows up at a front that it cannot follow, it adds a viscosity and says so.
solvers::Outcome collocate_stably(const numerics::Resolution& resolution, const problems::Problem& problem,
                                  solvers::Monitor& monitor);

solvers::Outcome collocate_to(double tolerance, const problems::Problem& problem, solvers::Monitor& monitor);

}  // namespace pdetrial::spectral
