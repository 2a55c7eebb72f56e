#pragma once

#include <vector>

#include "problems/features/features.hpp"

namespace pdetrial::problems {

/// Rules over a region that miss no feature of its data.
///
/// Cells follow the features' own cells and joints. Where an extended feature crosses one, its rule runs along lines,
/// and cuts each where it meets the feature. So a thin ring costs the logarithm of its width, and not its inverse.
class CellRules {
 public:
  /// With `in_space_only`, cells keep the whole of time, and rules have no column for it.
  CellRules(Region region, Features features, bool in_space_only = false);

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] const Features& features() const { return features_; }

  /// Cells that cover the region and follow the features, with about `pieces` or more along each axis.
  [[nodiscard]] std::vector<Box> cells(int pieces) const;
  /// Whether a cell's rule is the plain product of one rule along each axis.
  [[nodiscard]] bool is_plain(const Box& cell) const;
  /// A rule in the coordinates over the region's part of a cell, built from `unit`, a rule on [0, 1].
  [[nodiscard]] Rule rule(const Box& cell, const Rule& unit) const;
  [[nodiscard]] Rule rule(const std::vector<Box>& cells, const Rule& unit) const;

 private:
  /// The extended features in a cell, and the axis across which they are steepest.
  struct Tracing {
    std::vector<const Detector*> detectors;
    int axis = 1;
  };

  [[nodiscard]] Tracing tracing_of(const Box& cell) const;
  /// A line's integral jumps where a thin feature leaves through an end of the lines. In the plane, the cell is cut
  /// there.
  [[nodiscard]] std::vector<Box> strips_of(const Box& cell, const Tracing& tracing) const;
  [[nodiscard]] Rule along_lines(const Box& cell, const Tracing& tracing, const Rule& unit) const;
  void divide(const Box& cell, std::vector<const Box*> limits, std::vector<const Joint*> joints, double largest_share,
              std::vector<Box>& cells) const;
  /// The cell, flat in time if that is not integrated over.
  [[nodiscard]] Box integrated(const Box& cell) const;

  Region region_;
  Features features_;
  /// The axes that are integrated over, from the first.
  int axes_;
};

}  // namespace pdetrial::problems
