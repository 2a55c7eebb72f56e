#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "problems/quadrature.hpp"
#include "problems/symbolic/box.hpp"

namespace pdetrial::problems {

/// Parallel pieces of lines, with the weights of a rule across them.
struct Chords {
  /// A row for each: the point at which it starts.
  Rule starts;
  Vector lengths;
};

/// The inside of a domain, or one of its sides, as a box of parameters. These are the coordinates themselves, but on a
/// segment or circle the first is the share of its length and the second is flat. The domain must outlive it.
class Region {
 public:
  static constexpr int inside = -1;

  enum class Overlap : std::uint8_t { none, part, whole };

  explicit Region(const Domain& domain, int side = inside);

  [[nodiscard]] const Domain& domain() const { return *domain_; }
  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] bool is_curve() const { return curve_.has_value(); }

  /// An expression in the coordinates, as one in the parameters.
  [[nodiscard]] Expr in_parameters(const Expr& e) const;
  /// A rule in the parameters, as one in the coordinates.
  [[nodiscard]] Rule in_coordinates(Rule rule) const;

  /// How much of a cell of the box belongs to the region.
  [[nodiscard]] Overlap overlap(const Box& cell) const;
  /// Lines along an axis through the region's part of a cell, at the points of `unit`, a rule on [0, 1], across it.
  [[nodiscard]] Chords chords(const Box& cell, int axis, const Rule& unit) const;

 private:
  [[nodiscard]] Chords chords_in_plane(const Box& cell, int axis, const Rule& unit) const;

  const Domain* domain_;
  int side_;
  Box box_;
  std::optional<Curve> curve_;
  /// What cuts the region out of the box; empty where nothing does.
  std::vector<Curve> outline_;
};

/// `unit`, a rule on [0, 1], on an interval; one point of weight 1 if that is flat.
Rule stretched(const Rule& unit, double lower, double upper);
/// The same along each axis of a box.
Rule stretched(const Rule& unit, const Box& box);
/// The points of all the rules, in their order.
Rule joined(const std::vector<Rule>& rules);

}  // namespace pdetrial::problems
