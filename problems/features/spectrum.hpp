#pragma once

#include <vector>

#include "problems/geometry/quadrature.hpp"
#include "problems/problem.hpp"
#include "problems/symbolic/box.hpp"

namespace pdetrial::problems {

struct Mode {
  /// Along each axis, and at least 1.
  ByAxis half_waves;
  /// The part of a function's mean square that lies in this mode.
  double share;
};

/// The longest waves that an unknown's conditions allow on the domain's bounding box, and how much of a function lies
/// in each. The function has `values` at the points of `rule`, a quadrature over the domain.
std::vector<Mode> longest_waves(const Problem& problem, int unknown, const Rule& rule, const Vector& values);

}  // namespace pdetrial::problems
