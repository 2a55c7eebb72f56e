#pragma once

#include <optional>

#include "solvers/method.hpp"

namespace pdetrial::spectral {

/// Whether `solve_by_waves` applies, on the grid if one is given. It takes a problem that is periodic along every axis,
/// of first order in time, and has smooth data and constant coefficients in its highest derivatives.
bool suits_waves(const problems::Problem& problem, std::optional<double> grid = std::nullopt);

/// Whether, moreover, its waves cannot steepen into a jump, so that enough of them reach any tolerance.
bool resolves_with_waves(const problems::Problem& problem);

/// By FFTs and an exponential integrator. It chooses what the options leave open.
solvers::Outcome solve_by_waves(const solvers::Task& task, solvers::Monitor& monitor);

}  // namespace pdetrial::spectral
