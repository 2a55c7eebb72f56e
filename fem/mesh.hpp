#pragma once

#include <array>
#include <vector>

#include "problems/problem.hpp"

namespace pdetrial::fem {

/// Intervals, triangles or tetrahedra.
struct Mesh {
  using Cell = std::array<int, 4>;

  Matrix vertices;
  /// The first `dimension + 1` entries of each are its vertices.
  std::vector<Cell> cells;
  /// For each vertex, the one that it is the same as across periodic sides, or itself.
  std::vector<int> identity;

  [[nodiscard]] int dimension() const { return static_cast<int>(vertices.cols()); }
};

/// The face of a cell that lies opposite one of its vertices.
struct Face {
  int cell;
  int opposite;
};

struct Faces {
  /// Each face between two cells, as both see it.
  std::vector<std::array<Face, 2>> interior;
  /// The faces on each side of the domain.
  std::vector<std::vector<Face>> by_side;
};

/// Cuts each box between the lines into one simplex for each order in which the axes lead from its lowest corner to its
/// highest.
Mesh box_mesh(const problems::Domain& domain, const std::vector<std::vector<double>>& positions);

Faces find_faces(const Mesh& mesh, const problems::Domain& domain);

/// A face's vertices as numbered within its cell, in an order that both of its cells agree on.
std::vector<int> local_vertices(const Mesh& mesh, const Face& face);

}  // namespace pdetrial::fem
