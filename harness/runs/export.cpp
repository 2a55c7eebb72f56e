#include "harness/runs/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/disk.hpp"
#include "core/error.hpp"
#include "harness/runs/evaluation.hpp"
#include "problems/geometry/region.hpp"
#include "results/tables/escaping.hpp"

namespace pdetrial::harness {
namespace {

using problems::Case;
using Expressions = std::vector<std::string>;

std::vector<std::string> titles_of(const Case& subject, const Expressions& expressions) {
  return expressions.empty() ? subject.problem.unknowns : expressions;
}

/// VTK's names have no blanks. Its reader decodes %20.
std::string vtk_name(const std::string& title) {
  std::string name;
  for (const unsigned char c : title)
    name += c > ' ' && c != '%' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  return name;
}

int grid_for(int dimension) { return std::array{1001, 201, 41, 17}.at(dimension - 1); }

void append_rows(std::string& text, const Matrix& table, std::string_view separator) {
  for (const auto& row : table.rowwise())
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(row.begin(), row.end(), separator));
}

/// The legacy unstructured grid, with the lines, pixels or voxels whose corners are all in the domain.
std::string as_vtk(const solvers::Solution& solution, const Case& subject, const Expressions& expressions) {
  const problems::Domain& domain = subject.problem.domain;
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
  const Matrix values = evaluate_solution(subject, solution, points, expressions);
  for (Index column = 0; const std::string& title : titles_of(subject, expressions)) {
    text += fmt::format("SCALARS {} double 1\nLOOKUP_TABLE default\n", vtk_name(title));
    append_rows(text, values.col(column++), "");
  }
  return text;
}

}  // namespace

std::string values_as_csv(const solvers::Solution& solution, const Case& subject, const Matrix& points,
                          const Expressions& expressions) {
  std::vector<std::string> header;
  for (const problems::Axis& axis : subject.problem.domain.axes) header.push_back(axis.name);
  for (const std::string& title : titles_of(subject, expressions)) header.push_back(results::csv_text(title));
  std::string text = fmt::format("{}\n", fmt::join(header, ","));
  Matrix table(points.rows(), std::ssize(header));
  table << points, evaluate_solution(subject, solution, points, expressions);
  append_rows(text, table, ",");
  return text;
}

void require_exportable(const fs::path& file, const Case& subject) {
  if (file.extension() != ".csv" && file.extension() != ".vtk")
    throw InputError("cannot export to '{}': the name must end in .csv or .vtk", file.string());
  for (const auto& [name, data] : subject.data_files) {
    std::error_code missing;
    if (fs::equivalent(file, data.path, missing))
      throw InputError("--export would overwrite the problem's own {}", name);
  }
}

void export_solution(const solvers::Solution& solution, const Case& subject, const fs::path& file,
                     const Expressions& expressions) {
  if (file.extension() == ".vtk") return write_file(file, as_vtk(solution, subject, expressions));
  const problems::Domain& domain = subject.problem.domain;
  write_file(file, values_as_csv(solution, subject, grid_nodes(domain, grid_for(domain.dimension())), expressions));
}

}  // namespace pdetrial::harness
