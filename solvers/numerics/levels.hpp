#pragma once

#include <deque>
#include <vector>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

/// Nodal values at some times, or at none.
struct Levels {
  /// They rise, but a time at which values jump may stand twice.
  std::vector<double> times;
  /// A column for each time; one column for a steady problem.
  Matrix values;
  /// A time is interpolated from `order + 2` levels.
  int order = 2;
  /// The rising indices of the levels that no interpolation reaches across, such as those at which data jump.
  std::vector<int> joints{};
};

/// A panel is this many even steps between two joints, so one polynomial in time.
inline constexpr int steps_in_a_panel = 8;

/// Collects levels as they are computed.
class LevelStore {
 public:
  /// With more than `most_values` values in all, `add` throws RunError.
  explicit LevelStore(double most_values) : most_values_(most_values) {}

  /// From now on, it drops the levels that the others give to within `allowed`, which has an entry for each value.
  void thin_out(Vector allowed) { allowed_ = std::move(allowed); }

  void add(double time, Vector values);
  /// Makes the last level a joint.
  void add_joint();

  /// `order` is that of the interpolation, unless levels were dropped.
  [[nodiscard]] Levels finish(int order) &&;

 private:
  struct Level {
    double time;
    Vector values;
    bool is_joint = false;
  };

  /// Makes one panel of the last two, if that loses nothing.
  bool merge_last_panels();

  double most_values_;
  Vector allowed_;
  std::deque<Level> levels_;
  /// The whole panels since the last joint that was asked for, and the steps after them.
  int panels_ = 0;
  int loose_steps_ = 0;
  bool has_dropped_ = false;
};

}  // namespace pdetrial::numerics
