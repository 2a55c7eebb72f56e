#pragma once

#include <filesystem>

#include "problems/case.hpp"
#include "solvers/solution.hpp"

namespace pdetrial::harness {

/// The points and what `evaluate_solution` gives there, under a header.
std::string values_as_csv(const solvers::Solution& solution, const problems::Case& subject, const Matrix& points,
                          const std::vector<std::string>& expressions = {});

/// Throws InputError unless the name ends in .csv or .vtk, and is not that of a file that the problem reads.
void require_exportable(const std::filesystem::path& file, const problems::Case& subject);

/// Writes the unknowns, or the expressions, on the part of a regular grid that is inside the domain. In VTK, time is
/// the last coordinate; with three axes in space there is no room for it, and the final time is written.
void export_solution(const solvers::Solution& solution, const problems::Case& subject,
                     const std::filesystem::path& file, const std::vector<std::string>& expressions = {});

}  // namespace pdetrial::harness
