#include "fem/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "problems/geometry/quadrature.hpp"

namespace pdetrial::fem {
namespace {

using problems::Domain;
using problems::MeshPlan;

/// The side that a face on the boundary lies on: the one to which its farthest vertex is nearest.
int side_of(const Mesh& mesh, const Face& face, const Domain& domain) {
  std::vector<double> distances(domain.sides_in_space());
  for (const int local : local_vertices(mesh, face)) {
    const Vector vertex = mesh.vertices.row(mesh.cells[face.cell][local]);
    for (std::size_t side = 0; side < distances.size(); ++side)
      distances[side] = std::max(distances[side], (domain.sides[side].surface->nearest_to(vertex) - vertex).norm());
  }
  return static_cast<int>(std::ranges::min_element(distances) - distances.begin());
}

std::vector<MeshPlan::Spot> spots_of(const numerics::Spacing& spacing, const numerics::Grading& grading,
                                     double extent) {
  constexpr double least_turn = 0.3;
  std::vector<MeshPlan::Spot> spots;
  for (const problems::Box& box : spacing.spots()) {
    const double width = box.widths().head(spacing.domain().space_dimension()).minCoeff();
    if (numerics::is_round(box) && width < extent / grading.pieces)
      spots.push_back({box, std::max(width, 1e-7 * extent)});
  }
  for (const auto& [vertex, turn] : spacing.domain().shape->corners()) {
    if (std::abs(turn) > least_turn)
      spots.push_back({{vertex.array(), vertex.array()}, extent * (turn < 0 ? grading.at_joints : grading.at_sides)});
  }
  return spots;
}

}  // namespace

Mesh make_mesh(const numerics::Spacing& spacing) {
  constexpr int fewest_on_a_loop = 12;
  const Domain& domain = spacing.domain();
  const auto& grading = spacing.grading();
  const int cells = grading ? grading->pieces : spacing.grid() - 1;
  MeshPlan plan{.directions = {}, .edge = spacing.even_cell(0), .edges_on_a_loop = std::max(fewest_on_a_loop, cells)};
  for (int axis = 0; axis < domain.space_dimension(); ++axis)
    plan.directions.push_back({spacing.line(axis).positions, spacing.interfaces(axis), domain.axes[axis].periodic});
  if (grading && !domain.is_box()) {  // a box's lines are graded already
    const double extent = plan.edge * (spacing.grid() - 1);
    plan.edge = extent / cells;
    plan.spots = spots_of(spacing, *grading, extent);
    plan.subdivisions = (spacing.grid() - 1) / cells;
  }
  return domain.shape->mesh(plan);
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
  Faces faces{.interior = {}, .by_side = std::vector<std::vector<Face>>(domain.sides.size())};
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    if (i + 1 < keyed.size() && keyed[i].first == keyed[i + 1].first) {
      faces.interior.push_back({keyed[i].second, keyed[i + 1].second});
      ++i;
    } else {
      faces.by_side[side_of(mesh, keyed[i].second, domain)].push_back(keyed[i].second);
    }
  }
  return faces;
}

}  // namespace pdetrial::fem
