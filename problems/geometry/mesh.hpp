#pragma once

#include <array>
#include <vector>

#include "core/matrix.hpp"
#include "problems/symbolic/box.hpp"

namespace pdetrial::problems {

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

/// What a mesh is asked to follow. A box takes the `lines` as they are, and any other shape meets the rest.
struct MeshPlan {
  struct Direction {
    /// Rising, with both ends.
    std::vector<double> lines;
    /// Where the equations switch pieces.
    std::vector<double> interfaces;
    bool periodic;
  };
  /// A box in which edges are this short. They grow with their distance from it.
  struct Spot {
    Box box;
    double edge;
  };

  /// One for each axis in space.
  std::vector<Direction> directions;
  /// The length of an edge away from the spots.
  double edge;
  /// The least number of edges on a closed curve. It grows with the grid, or a small circle's error would stay.
  int edges_on_a_loop;
  std::vector<Spot> spots{};
  /// In the end each edge is cut into this many, a power of 2, so that narrow places are refined too.
  int subdivisions = 1;
};

}  // namespace pdetrial::problems
