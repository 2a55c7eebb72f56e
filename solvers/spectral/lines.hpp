#pragma once

#include "problems/geometry/domain.hpp"
#include "solvers/numerics/grid.hpp"

namespace pdetrial::spectral {

using SharedLine = numerics::Grid::Lines::value_type;

/// The highest derivative that the lines give.
inline constexpr int max_order = 4;

/// Chebyshev points, or even ones on a periodic axis, with one polynomial through them all. `count` includes both ends.
SharedLine global_line(const problems::Axis& axis, int count);

/// Even points on a periodic axis, interpolated from the nearest few. It holds a sum of waves, and gives its value at a
/// point in a time that does not grow with their number.
SharedLine oversampled_line(const problems::Axis& axis, int count);
/// The share of a wave's amplitude that such a line misses, where its phase moves by `angle` from point to point.
double interpolation_loss(double angle);

SharedLine load_line(const solvers::Json& saved);

}  // namespace pdetrial::spectral
