#pragma once

#include <memory>
#include <vector>

#include "problems/features/detector.hpp"
#include "problems/geometry/region.hpp"
#include "problems/problem.hpp"

namespace pdetrial::problems {

/// A piece of a plane across an axis, at which data jump or have a kink.
struct Joint {
  int axis;
  /// Flat along that axis.
  Box piece;
  bool jumps;

  [[nodiscard]] double position() const { return piece.lower[axis]; }
};

/// A feature that would take too many boxes to resolve: a curved joint, a thin ring, a moving front, a fast wave.
struct Extended {
  std::shared_ptr<const Detector> detector;
  int cause;
  /// A few boxes that hold all of it.
  std::vector<Box> crossed;
  /// Along each axis, the usual length of its thinnest parts.
  ByAxis thickness;
  /// Whether lines through those boxes must be cut where they meet it. Any points sample a wave or a rough table.
  bool is_traced;
  /// Whether it depends on time.
  bool moves;

  [[nodiscard]] Detector::Kind kind() const { return detector->causes()[cause].kind; }
};

/// Where data are not smooth, or change quickly. They are found by bounding the data, so none lies between samples.
struct Features {
  /// Each resolves the data in it, extended features aside. Those of one datum cover its region; there are none if the
  /// whole region resolves it.
  std::vector<Box> cells;
  std::vector<Joint> joints;
  std::vector<Extended> extended;
  /// The cells at which a datum grows without bound, or may.
  std::vector<Box> poles;
  /// False where the search ran out of its budget, so that something may still be hidden.
  bool complete = true;

  void add(const Features& others);
  /// The rising positions of the joints across an axis, each once.
  [[nodiscard]] std::vector<double> joints_across(int axis, bool only_jumps) const;
  /// The least width of a cell along an axis, where it is not flat; infinite with none.
  [[nodiscard]] double thinnest_cell(int axis) const;
};

/// The largest parts of a relation that have no unknown in them: its sources, coefficients and given values.
std::vector<Expr> data_in(const Expr& relation);

/// The features of the data in some relations, in the parameters of a region.
Features features_in(const std::vector<Expr>& relations, const Region& region);
/// The features of all of a problem's data, in its coordinates. Those on a side reach as far in as they are wide.
Features features_of(const Problem& problem);

/// A line, cut into pieces that resolve a datum.
struct Scan {
  struct Crossing {
    double position;
    int cause;
  };
  /// Rising, with both ends.
  std::vector<double> cuts;
  /// The cuts at which a jump or a kink lies.
  std::vector<Crossing> crossings;
  bool complete = true;
};
/// `line` is flat across `axis`, but may keep its extent in time; causes that move are then passed over. So are waves
/// and tables. With `only`, it looks at that one cause, whatever its kind.
Scan scan(const Detector& detector, const Box& line, int axis, std::optional<int> only = std::nullopt);

}  // namespace pdetrial::problems
