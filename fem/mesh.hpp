#pragma once

#include <array>
#include <vector>

#include "solvers/numerics/spacing.hpp"

namespace pdetrial::fem {

using problems::Mesh;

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

/// A mesh that follows the spacing: its lines, its interfaces and, if it is graded, the data's features and the
/// corners.
Mesh make_mesh(const numerics::Spacing& spacing);

Faces find_faces(const Mesh& mesh, const problems::Domain& domain);

/// A face's vertices as numbered within its cell, in an order that both of its cells agree on.
std::vector<int> local_vertices(const Mesh& mesh, const Face& face);

}  // namespace pdetrial::fem
