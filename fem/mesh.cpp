#include "fem/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "problems/quadrature.hpp"

namespace pdetrial::fem {
namespace {

using problems::Domain;

/// The side that a face on the boundary lies on: the one to which its farthest vertex is nearest.
int side_of(const Mesh& mesh, const Face& face, const Domain& domain, const std::vector<problems::Curve>& curves) {
  std::vector<double> distances(domain.sides.size() - (domain.has_time() ? 1 : 0));
  for (const int local : local_vertices(mesh, face)) {
    const Vector vertex = mesh.vertices.row(mesh.cells[face.cell][local]);
    for (std::size_t side = 0; side < distances.size(); ++side) {
      const problems::Plane* plane = domain.sides[side].plane();
      const double distance = plane != nullptr ? std::abs(vertex[plane->axis] - domain.position(*plane))
                                               : (nearest_on(curves[side], vertex) - vertex).norm();
      distances[side] = std::max(distances[side], distance);
    }
  }
  return static_cast<int>(std::ranges::min_element(distances) - distances.begin());
}

}  // namespace

Mesh box_mesh(const Domain& domain, const std::vector<std::vector<double>>& positions) {
  const int dimension = domain.space_dimension();
  std::vector<problems::Rule> lines;
  std::vector<int> strides{1};
  for (int axis = 0; axis < dimension; ++axis) {
    const std::vector<double>& line = positions[axis];
    lines.emplace_back(Vector::Map(line.data(), std::ssize(line)), Vector::Ones(std::ssize(line)));
    strides.push_back(strides.back() * static_cast<int>(line.size()));
  }
  Mesh mesh{.vertices = product(lines).points, .cells = {}, .identity = {}};
  std::vector<int> path(dimension);
  std::iota(path.begin(), path.end(), 0);
  for (int vertex = 0; vertex < strides.back(); ++vertex) {
    int& identity = mesh.identity.emplace_back(vertex);
    bool starts_a_box = true;
    for (int axis = 0; axis < dimension; ++axis) {
      if (vertex % strides[axis + 1] < strides[axis + 1] - strides[axis]) continue;
      starts_a_box = false;
      if (domain.axes[axis].periodic) identity -= strides[axis + 1] - strides[axis];
    }
    for (bool more = starts_a_box; more; more = std::ranges::next_permutation(path).found) {
      Mesh::Cell& cell = mesh.cells.emplace_back(Mesh::Cell{vertex});
      for (int step = 0; step < dimension; ++step) cell[step + 1] = cell[step] + strides[path[step]];
    }
  }
  return mesh;
}

std::vector<int> local_vertices(const Mesh& mesh, const Face& face) {
  std::vector<int> locals;
  for (int local = 0; local <= mesh.dimension(); ++local) {
    if (local != face.opposite) locals.push_back(local);
  }
  std::ranges::sort(locals, {}, [&](int local) { return mesh.identity[mesh.cells[face.cell][local]]; });
  return locals;
}

Faces find_faces(const Mesh& mesh, const Domain& domain) {
  std::vector<std::pair<std::array<int, 3>, Face>> keyed;
  for (int cell = 0; cell < std::ssize(mesh.cells); ++cell) {
    for (int opposite = 0; opposite <= mesh.dimension(); ++opposite) {
      auto& [key, face] = keyed.emplace_back(std::array{-1, -1, -1}, Face{cell, opposite});
      for (int k = 0; k < mesh.dimension(); ++k) key[k] = mesh.identity[mesh.cells[cell][k + (k >= opposite ? 1 : 0)]];
      std::ranges::sort(key);
    }
  }
  std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });
  const std::vector<problems::Curve> curves = domain.is_box() ? std::vector<problems::Curve>() : domain.outline();
  Faces faces{.interior = {}, .by_side = std::vector<std::vector<Face>>(domain.sides.size())};
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    if (i + 1 < keyed.size() && keyed[i].first == keyed[i + 1].first) {
      faces.interior.push_back({keyed[i].second, keyed[i + 1].second});
      ++i;
    } else {
      faces.by_side[side_of(mesh, keyed[i].second, domain, curves)].push_back(keyed[i].second);
    }
  }
  return faces;
}

}  // namespace pdetrial::fem
