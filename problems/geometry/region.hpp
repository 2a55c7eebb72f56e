#pragma once

#include <limits>

#include "problems/geometry/domain.hpp"

namespace pdetrial::problems {

/// The inside of a domain, or one of its sides, as a box of parameters. These are the coordinates themselves, unless
/// the side has a `Chart`. The domain must outlive it.
class Region {
 public:
  static constexpr int inside = Shape::inside;

  explicit Region(const Domain& domain, int side = inside);

  [[nodiscard]] const Domain& domain() const { return *domain_; }
  [[nodiscard]] int side() const { return side_; }
  /// Whether it fills the shape, as the inside and the initial time do.
  [[nodiscard]] bool fills_space() const { return side_ == inside || domain_->is_initial(side_); }
  /// The number of directions within it, time included.
  [[nodiscard]] int dimension() const { return domain_->dimension() - (side_ == inside ? 0 : 1); }
  [[nodiscard]] const Box& box() const { return box_; }
  /// Null where the parameters are the coordinates.
  [[nodiscard]] const Chart* chart() const { return chart_; }

  /// An expression in the coordinates, as one in the parameters.
  [[nodiscard]] Expr in_parameters(const Expr& e) const;
  /// A rule in the parameters, as one in the coordinates.
  [[nodiscard]] Rule in_coordinates(Rule rule) const;

  /// How much of a cell of the box belongs to the region.
  [[nodiscard]] Overlap overlap(const Box& cell) const;
  /// Lines along an axis through the region's part of a cell, at the points of `unit`, a rule on [0, 1], across it.
  [[nodiscard]] Chords chords(const Box& cell, int axis, const Rule& unit) const;

 private:
  const Domain* domain_;
  int side_;
  Box box_;
  const Chart* chart_ = nullptr;
};

/// The size of a rule: about `points` in all, or `per_axis` along each direction if that makes fewer.
struct Budget {
  double points = 1e7;
  int per_axis = std::numeric_limits<int>::max();
  /// Along each direction where the region is a product of lines. Elsewhere the points are Gauss's.
  LineRule line = gauss;
};

/// The one fixed rule over a region, in coordinates. `CellRules` makes those that follow the features of data.
Rule rule(const Region& region, const Budget& budget);

/// Independent points, uniform in the region.
Matrix sample(const Region& region, Index count, Random& random);

/// The nodes of the grid with `count` points along each axis that lie in the domain. Off a box, the axes in space share
/// the spacing of the longest.
Matrix grid_nodes(const Domain& domain, int count);

/// That grid's spacing along an axis.
double grid_spacing(const Domain& domain, int axis, int count);

}  // namespace pdetrial::problems
