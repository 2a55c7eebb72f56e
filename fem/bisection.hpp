#pragma once

#include <vector>

#include "fem/mesh.hpp"

namespace pdetrial::fem {

/// Bisects each cell as many times as `cuts` says, and others as it takes to keep the mesh conforming, across periodic
/// sides too. New vertices on a curved side lie on it.
///
/// A cell is cut through its longest edge, which keeps the angles from degenerating. Lengths are counted in the cells
/// between `lines`, along each axis, so a mesh that was stretched to follow a layer stays so.
Mesh bisected(const Mesh& mesh, const std::vector<int>& cuts, const problems::Domain& domain,
              const std::vector<std::vector<double>>& lines);

}  // namespace pdetrial::fem
