#pragma once

#include "problems/geometry/domain.hpp"
#include "solvers/numerics/grid.hpp"

namespace pdetrial::spectral {

using SharedLine = numerics::Grid::Lines::value_type;

/// The highest derivative that the lines give.
inline constexpr int max_order = 4;

/// A line's stencils span all its nodes, or are differences of the nearest few. Those have sparse factors, and their
/// eigenvalues are within a small factor of the true ones, which makes them a good preconditioner (Orszag, 1980).
enum class Stencils : std::uint8_t { whole, local };

/// Chebyshev points, or even ones on a periodic axis, with one polynomial through them all. `count` includes both ends.
SharedLine global_line(const problems::Axis& axis, int count, Stencils stencils);

/// Even points on a periodic axis, interpolated from the nearest few. It holds a sum of waves, and gives its value at a
/// point in a time that does not grow with their number.
SharedLine oversampled_line(const problems::Axis& axis, int count);
/// The share of a wave's amplitude that such a line misses, where its phase moves by `angle` from point to point.
double interpolation_loss(double angle);

SharedLine load_line(const solvers::Json& saved);

}  // namespace pdetrial::spectral
