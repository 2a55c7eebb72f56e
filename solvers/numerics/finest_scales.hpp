#pragma once

#include "problems/features/features.hpp"
#include "solvers/numerics/spacing.hpp"

/// What a grid must resolve before its agreement with another shows anything.
namespace pdetrial::numerics {

/// Along each axis in space, the length of the waves that a steady equation itself carries, as u_xx + k^2 u does;
/// infinite with none.
problems::ByAxis own_wavelengths(const problems::Problem& problem);

/// The share of the time span in which the equations could change the solution at its finest given scale.
double quickest_change(const problems::Problem& problem, const problems::Features& features);

struct NodesNeeded {
  double in_space = 0;
  double in_time = 0;
};
/// The nodes in each piece of a graded grid that it takes to see all that the grading does not follow and no rule for
/// thin loads integrates. Infinite where the search for features was cut short.
NodesNeeded nodes_needed(const problems::Problem& problem, const Grading& grading);

/// Where the search for a tolerance starts.
struct FirstGrid {
  /// Nothing where an even grid serves.
  std::optional<Grading> grading;
  /// What `grid - 1` times the nodes in a cell must be at least, to see all the data.
  double needed_nodes;
};
/// A grading has this many pieces. There is none if it would take more than `most_nodes` along an axis, in the mean.
FirstGrid first_grid_for(const problems::Problem& problem, int pieces, double most_nodes);

/// Whether a given value jumps along a side, or from one side to the next.
bool has_jump_in_given_values(const problems::Problem& problem);

}  // namespace pdetrial::numerics
