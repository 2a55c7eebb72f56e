#pragma once

#include <Eigen/Core>
#include <array>

namespace pdetrial::problems {

inline constexpr int max_axes = 4;

/// A number for each axis, off the heap. Without the spare room, GCC takes Eigen's unrolled loops to overrun it.
using ByAxis = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, 2 * max_axes, 1>;

/// An interval along each axis. Along some it may be flat, as a side is.
struct Box {
  ByAxis lower;
  ByAxis upper;

  [[nodiscard]] int dimension() const { return static_cast<int>(lower.size()); }
  [[nodiscard]] ByAxis widths() const { return upper - lower; }
  [[nodiscard]] ByAxis centre() const { return (lower + upper) / 2; }
  [[nodiscard]] bool is_flat(int axis) const { return lower[axis] == upper[axis]; }
  /// Its widths over those of `whole`; zero where that is flat.
  [[nodiscard]] ByAxis shares_of(const Box& whole) const {
    return (whole.widths() > 0).select(widths() / whole.widths(), 0);
  }

  /// Where a box is cut in two: a little off the middle, so that the pieces line up with no grid.
  [[nodiscard]] double off_centre(int axis) const { return lower[axis] + 0.4817362 * (upper[axis] - lower[axis]); }

  [[nodiscard]] Box with(int axis, double from, double to) const {
    Box result = *this;
    result.lower[axis] = from;
    result.upper[axis] = to;
    return result;
  }

  [[nodiscard]] std::array<Box, 2> cut(int axis, double position) const {
    return {with(axis, lower[axis], position), with(axis, position, upper[axis])};
  }
};

}  // namespace pdetrial::problems
