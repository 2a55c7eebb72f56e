#pragma once

#include "problems/geometry/curves.hpp"

namespace pdetrial::problems {

/// A Delaunay mesh of the shape inside an outline. Its edges are shorter than the plan's in narrow places, and follow
/// the plan's interfaces.
Mesh triangulate(const Shape& shape, const Outline& outline, const MeshPlan& plan);

}  // namespace pdetrial::problems
