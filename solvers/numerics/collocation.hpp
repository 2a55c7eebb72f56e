#pragma once

#include <array>
#include <functional>
#include <vector>

#include "solvers/numerics/classical.hpp"
#include "solvers/numerics/grid.hpp"

/// Equations imposed at the nodes of a tensor grid, whatever its lines take a derivative to be.
namespace pdetrial::numerics {

/// A place on each line of the grid.
using Place = std::array<int, 3>;

/// An expression's value at `place`, times `weight`, is added to `row`.
struct Contribution {
  Place place;
  int row;
  double weight;
};

/// In `stencil_block`, the length along an axis of the cell that holds a place, or the mean of the two at a node.
inline Expr cell_length(int axis) { return Expr::slot({"cell length"}, axis); }

/// The block that evaluates `expression` with stencils of this accuracy, each leaning as its jet's trace says. Between
/// two pieces of an equation it takes the mean of both, by the lengths of their cells.
Block stencil_block(const Grid& grid, const Expr& expression, int accuracy,
                    const std::vector<Contribution>& contributions);

/// Adds that block for a relation that holds at nodes, inside or on a side, and another for its thin load.
void add_at_nodes(const Expr& relation, int side, int accuracy, const std::vector<Contribution>& contributions,
                  const ThinLoads& loads, Discretisation& result);

/// The boundary conditions' blocks. A side's first condition takes the rows of its nodes, and a second those one node
/// inside. Where sides meet, the condition of lower order wins. Those for which `is_imposed_otherwise` holds take none.
Discretisation collocate_conditions(const solvers::Problem& problem, const std::shared_ptr<const Grid>& space,
                                    int accuracy, const ThinLoads& loads,
                                    const std::function<bool(int side, int unknown)>& is_imposed_otherwise = {});

/// The nodes whose rows are left for an unknown's equation.
std::vector<Contribution> equation_rows(const Grid& grid, const Discretisation& discretisation, int unknown);

/// The positions of a grid's lines.
std::vector<std::vector<double>> positions_of(const Grid& grid);

void require_collocation_support(const solvers::Problem& problem);

}  // namespace pdetrial::numerics
