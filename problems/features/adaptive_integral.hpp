#pragma once

#include <array>
#include <functional>
#include <vector>

#include "problems/features/cell_rules.hpp"

namespace pdetrial::problems {

/// Integrals of a few functions over a region, by two rules on each cell. Cells are cut in two where the rules
/// disagree.
class AdaptiveIntegral {
 public:
  /// A row for each point and a column for each function. It is called once for each round.
  using Integrand = std::function<Matrix(const Matrix& points)>;
  /// On [0, 1], the second with more points.
  using RulePair = std::array<Rule, 2>;

  /// Two Gauss rules that suit this many axes. Neither has a point in the middle.
  static RulePair gauss_pair(int axes);
  /// The second has points next to both ends, so it disagrees with the first wherever a front or a layer lies.
  static RulePair closed_pair(int axes);

  /// `rules` must outlive it.
  AdaptiveIntegral(const CellRules& rules, const std::vector<Box>& cells, RulePair pair, Integrand integrand);

  [[nodiscard]] Vector value() const;
  /// A bound on the error. Cells' errors may share a sign, as along a singular edge, or scatter, as where the integrand
  /// changes faster than the points do. It allows for both.
  [[nodiscard]] Vector uncertainty() const;

  struct Estimate {
    Vector value;
    Vector standard_error;
  };

  /// A second opinion, from points that are scattered anew in each cell until the standard error is this share of the
  /// value, or the cost passes that of all before. The two rules repeat their coordinates from cell to cell, so both
  /// can fall in step with an integrand that repeats too, and agree by chance.
  [[nodiscard]] Estimate scattered(double share) const;

  [[nodiscard]] std::vector<Box> cells() const;
  [[nodiscard]] Index evaluations() const { return evaluations_; }

  /// One round: cuts the cells that hold most of the disagreement, with each function's weighted by its `importance`.
  /// Returns false if none can be cut.
  bool refine(const Vector& importance);

 private:
  struct Cell {
    Box box;
    Vector value;
    /// The second rule's result less the first's.
    Vector difference;
    /// At least the size of that.
    Vector doubt;
    /// By axis and function: how rough the integrand is. Empty unless the cell is plain.
    Matrix roughness;
  };

  std::vector<Cell> measure(const std::vector<Box>& boxes);
  /// -1 where the cell is too small to cut.
  [[nodiscard]] int axis_to_cut(const Cell& cell, const Vector& importance) const;

  const CellRules& rules_;
  RulePair pair_;
  Integrand integrand_;
  std::vector<Cell> cells_;
  Index evaluations_ = 0;
};

}  // namespace pdetrial::problems
