#pragma once

#include "fem/mesh.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::fem {

/// A Delaunay mesh of a region with edges about one grid spacing long, and shorter in narrow places or where the
/// grading asks. Its boundary vertices lie on the region's curves, and match across periodic sides. Its edges follow
/// the planes on which the equations switch pieces.
Mesh triangulate(const numerics::Spacing& spacing);

}  // namespace pdetrial::fem
