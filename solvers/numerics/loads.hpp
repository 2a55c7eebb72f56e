#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "solvers/numerics/block.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::numerics {

/// A term of a relation that has no unknown in it and is too thin for the grid: its values at nodes or Gauss points
/// would miss it, or weigh it far too much. Such a term is integrated against the test functions by a rule of its own.
struct SplitLoad {
  Expr rest;
  /// Zero where there is none.
  Expr load;
};

/// Takes out of a relation the terms with no unknown for which `is_wanted` holds.
SplitLoad split_terms(const Expr& relation, const std::function<bool(const Expr&)>& is_wanted);

/// What a grid can sample, and how the rest is integrated.
class ThinLoads {
 public:
  /// `lines` are the grid's coordinates along each axis in space, or an even grid over a shape. A cell has
  /// `nodes_per_cell` nodes along an axis. `spacing` must outlive it.
  ThinLoads(const Spacing& spacing, std::vector<std::vector<double>> lines, int nodes_per_cell);

  [[nodiscard]] const Spacing& spacing() const { return spacing_; }

  /// `side` is where the relation holds: a side, or `Region::inside`.
  [[nodiscard]] SplitLoad split(const Expr& relation, int side) const;

  /// The block that adds a load's integral against each function of an unknown to that function's row. `rows` has the
  /// row for each degree of freedom, or -1, and a factor on it. This object must outlive the block.
  struct Row {
    int index;
    double factor;
  };
  [[nodiscard]] Block block(const Expr& load, int side, std::shared_ptr<const Space> space, int unknown,
                            std::vector<Row> rows) const;

  /// Initial values, with each thin term replaced by its means around the grid's nodes. That keeps its integral.
  [[nodiscard]] Expr averaged(const Expr& initial_value) const;
  /// A space with one unknown, whose functions are the hats on the grid's nodes.
  [[nodiscard]] std::shared_ptr<const Space> hats() const;
  /// The integral of a node's hat over a box, or over one of its sides.
  [[nodiscard]] double hat_volume(int node, int side) const;

 private:
  [[nodiscard]] bool is_thin(const Expr& term, int side) const;
  /// Unless `may_be_followed`, no grid line is taken to lie on a feature.
  [[nodiscard]] bool is_thin(const problems::Features& features, int side, bool may_be_followed) const;
  [[nodiscard]] Block fixed_block(const Expr& load, int side, const Space& space, int unknown,
                                  const std::vector<Row>& rows) const;
  /// A rule in space for a load times polynomials on the grid's cells. Unless `everywhere`, it leaves out where the
  /// load is always zero.
  [[nodiscard]] problems::Rule rule_for(const Expr& load, int side, bool everywhere) const;

  const Spacing& spacing_;
  std::vector<std::vector<double>> lines_;
  int nodes_per_cell_;
};

}  // namespace pdetrial::numerics
