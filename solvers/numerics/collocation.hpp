#pragma once

#include <array>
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

/// The first derivative of an unknown along an axis by a stencil with a bias, as a jet that `stencil_block` knows.
Expr biased_jet(const Grid& grid, int unknown, int axis, Bias bias);

/// The block that evaluates `expression` with stencils of this accuracy. Between two pieces of an equation it takes
/// the mean of both, by the lengths of their cells.
Block stencil_block(const Grid& grid, const Expr& expression, int accuracy,
                    const std::vector<Contribution>& contributions);

/// The boundary conditions' blocks. A side's first condition takes the rows of its nodes, and a second those one node
/// inside. Where sides meet, the condition of lower order wins.
Discretisation collocate_conditions(const solvers::Problem& problem, const std::shared_ptr<const Grid>& space,
                                    int accuracy);

/// The nodes whose rows are left for an unknown's equation.
std::vector<Contribution> equation_rows(const Grid& grid, const Discretisation& discretisation, int unknown);

void require_collocation_support(const solvers::Problem& problem);

}  // namespace pdetrial::numerics
