#include "harness/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "problems/error.hpp"
#include "problems/quadrature.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {
namespace {

using solvers::Problem;

int grid_for(int dimension) { return std::array{1001, 201, 41, 17}.at(dimension - 1); }

void append_rows(std::string& text, const Matrix& table, std::string_view separator) {
  for (const auto& row : table.rowwise())
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(row.begin(), row.end(), separator));
}

/// The legacy unstructured grid, with the lines, pixels or voxels whose corners are all in the domain.
std::string as_vtk(const solvers::Solution& solution, const Problem& problem) {
  const solvers::Domain& domain = problem.domain;
  const int dimension = std::min(3, domain.dimension());
  const int count = grid_for(dimension);
  std::vector<problems::Rule> lines;
  for (int i = 0; const problems::Axis& axis : domain.axes)
    lines.push_back(i++ < dimension ? problems::uniform(count, axis.lower, axis.upper)
                                    : problems::uniform(1, axis.upper, axis.upper));
  const Matrix all = product(lines).points;
  const std::vector<Index> inside = rows_inside(domain, all);
  std::vector<Index> number(all.rows(), -1);
  for (Index i = 0; i < std::ssize(inside); ++i) number[inside[i]] = i;

  std::string cells;
  int cell_count = 0;
  for (const Index first : inside) {
    std::vector<Index> corners{first};
    for (Index axis = 0, stride = 1; axis < dimension; ++axis, stride *= count) {
      if (first / stride % count == count - 1) corners.clear();
      for (std::size_t i = 0, before = corners.size(); i < before; ++i) corners.push_back(corners[i] + stride);
    }
    for (Index& corner : corners) corner = number[corner];
    if (corners.empty() || std::ranges::min(corners) < 0) continue;
    cells += fmt::format("{} {}\n", corners.size(), fmt::join(corners, " "));
    ++cell_count;
  }

  const Matrix points = all(inside, Eigen::placeholders::all);
  Matrix coordinates = Matrix::Zero(points.rows(), 3);
  coordinates.leftCols(dimension) = points.leftCols(dimension);
  std::string text =
      fmt::format("# vtk DataFile Version 3.0\npdetrial solution\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double\n",
                  points.rows());
  append_rows(text, coordinates, " ");
  text +=
      fmt::format("CELLS {} {}\n{}CELL_TYPES {}\n", cell_count, cell_count * (1 + (1 << dimension)), cells, cell_count);
  append_rows(text, Vector::Constant(cell_count, std::array{3, 8, 11}.at(dimension - 1)), "");
  text += fmt::format("POINT_DATA {}\n", points.rows());
  const Matrix values = solution.evaluate(points, solvers::values_of(problem.unknown_count()));
  for (int k = 0; k < problem.unknown_count(); ++k) {
    text += fmt::format("SCALARS {} double 1\nLOOKUP_TABLE default\n", problem.unknowns[k]);
    append_rows(text, values.col(k), "");
  }
  return text;
}

}  // namespace

std::string values_as_csv(const solvers::Solution& solution, const Problem& problem, const Matrix& points) {
  std::string text;
  for (const problems::Axis& axis : problem.domain.axes) text += axis.name + ",";
  text += fmt::format("{}\n", fmt::join(problem.unknowns, ","));
  Matrix table(points.rows(), points.cols() + problem.unknown_count());
  table << points, solution.evaluate(points, solvers::values_of(problem.unknown_count()));
  append_rows(text, table, ",");
  return text;
}

void require_export_format(const std::filesystem::path& file) {
  if (file.extension() != ".csv" && file.extension() != ".vtk")
    throw InputError("cannot export to '{}': the name must end in .csv or .vtk", file.string());
}

void export_solution(const solvers::Solution& solution, const Problem& problem, const std::filesystem::path& file) {
  results::write_file(
      file, file.extension() == ".vtk"
                ? as_vtk(solution, problem)
                : values_as_csv(solution, problem, grid_nodes(problem.domain, grid_for(problem.domain.dimension()))));
}

}  // namespace pdetrial::harness
