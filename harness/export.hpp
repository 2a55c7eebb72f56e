#pragma once

#include <filesystem>

#include "solvers/method.hpp"

namespace pdetrial::harness {

/// The points and the unknowns' values there, under a header.
std::string values_as_csv(const solvers::Solution& solution, const solvers::Problem& problem, const Matrix& points);

/// Throws InputError unless the name ends in .csv or .vtk.
void require_export_format(const std::filesystem::path& file);

/// Writes the solution on a regular grid, of which a region keeps the part inside it. In VTK, time is the last
/// coordinate; with three axes in space there is no room for it, and the final time is written.
void export_solution(const solvers::Solution& solution, const solvers::Problem& problem,
                     const std::filesystem::path& file);

}  // namespace pdetrial::harness
