#pragma once

#include "fem/mesh.hpp"

namespace pdetrial::fem {

/// A Delaunay mesh of a region with edges about one grid spacing long, and shorter around small features.
/// Its boundary vertices lie on the region's curves, and match across periodic sides.
Mesh triangulate(const problems::Problem& problem, int grid);

}  // namespace pdetrial::fem
