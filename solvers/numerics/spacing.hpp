#pragma once

#include <optional>
#include <vector>

#include "problems/features/features.hpp"

/// Where a classical method puts its grid lines and time levels.
namespace pdetrial::numerics {

/// Rising positions along an axis, evenly spaced within each piece.
struct GridLine {
  std::vector<double> positions;
  /// The indices of both ends and of the places between pieces.
  std::vector<int> breaks;
};

/// How a computed reference departs from an even grid. Each axis is cut into pieces that shrink towards the data's
/// features, the sides and the joints, and every piece gets as many cells as an even piece would. Lengths are shares of
/// the axis.
struct Grading {
  /// Along an axis without features. `grid - 1` and `time_steps` are this times a power of 2.
  int pieces = 8;
  double at_sides = 1;
  double at_joints = 1;
  /// The first piece in time, and the first after each jump.
  double at_start = 1;
  bool follows_features = true;
};

/// Whether a box that an extended feature crosses is small along every axis. A grading follows such a feature, a tiny
/// disk for one, as it does a bump.
inline bool is_compact(const problems::Box& box, const problems::Box& whole) {
  return (box.shares_of(whole) < 1.0 / 32).all();
}

/// The length of the pieces with which a grading of a box follows layers across one axis, as those of a laminate.
/// Nothing for any other feature, or for too many layers.
std::optional<double> piece_for_layers(const problems::Extended& feature, int axis, const problems::Domain& domain);

/// Whether triangles of one size can follow a box in x and y. A thin strip would take too many.
inline bool is_round(const problems::Box& box) {
  return box.widths().head<2>().maxCoeff() < 64 * box.widths().head<2>().minCoeff();
}

class Spacing {
 public:
  /// `problem` must outlive it.
  Spacing(const problems::Problem& problem, int grid, std::optional<Grading> grading = std::nullopt);

  [[nodiscard]] const problems::Domain& domain() const { return problem_.domain; }
  [[nodiscard]] int grid() const { return grid_; }
  [[nodiscard]] const std::optional<Grading>& grading() const { return grading_; }
  /// Of the equations alone, unless the grid is graded.
  [[nodiscard]] const problems::Features& features() const { return features_; }

  /// The places along an axis in space at which the equations switch pieces.
  [[nodiscard]] std::vector<double> interfaces(int axis) const;
  /// The boxes that a graded mesh follows.
  [[nodiscard]] std::vector<problems::Box> spots() const;
  /// The grid along an axis in space, with a line on each interface and at least `least_cells` between them.
  [[nodiscard]] GridLine line(int axis, int least_cells = 1) const;
  /// The length of a cell along an axis in space, where nothing shortens it.
  [[nodiscard]] double even_cell(int axis) const;

  struct TimeLevels {
    GridLine line;
    /// The indices of the levels at which data jump or have a kink.
    std::vector<int> joints;
  };
  /// `steps` even steps, unless data switch or change faster than that. Then a level lies on each switch, with at least
  /// `least_steps` in between, and further steps resolve each pulse.
  [[nodiscard]] TimeLevels time_levels(int steps, int least_steps) const;

 private:
  [[nodiscard]] GridLine graded_line(int axis, int cells_per_piece) const;

  const problems::Problem& problem_;
  int grid_;
  std::optional<Grading> grading_;
  problems::Features features_;
};

}  // namespace pdetrial::numerics
