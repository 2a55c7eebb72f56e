#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/observer.hpp"
#include "solvers/method.hpp"
#include "solvers/numerics/distance.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::harness {

/// A classical method on graded grids, and how far they may be refined. Sizes are set by counts, never by the clock, so
/// that every machine computes the same reference.
struct Scheme {
  /// "fem" or "fdm".
  std::string method;
  /// The degree of the elements, or the order of the stencils.
  int order;
  numerics::Grading grading;
  double most_nodes;
  /// Nodes times steps in time.
  double most_values;
  /// Whether steps are halved with the cells, so that a front never crosses more than one cell in a step. Longer steps
  /// smear it, and then hide the error of the cells.
  bool keeps_pace = false;
};

struct ComputedReference {
  /// Of one unknown.
  struct Accuracy {
    /// A bound on the root mean square of its error. Infinite where there is no evidence for one.
    double error;
    /// Its size: the root mean square, or the scale of one that is zero.
    double size;
    bool is_zero;
    bool is_unbounded;
  };

  std::shared_ptr<const numerics::NodalSolution> solution;
  std::string method;
  /// "fem, degree 4, 66049 unknowns"
  std::string origin;
  std::vector<Accuracy> accuracies;
  /// The part of `Outcome::imbalance` that refinement does not remove.
  double imbalance = 0;

  /// Relative, for the worst unknown with a finite norm.
  [[nodiscard]] double error() const;
};

/// Whether three grids of the scheme are within its limits, as far as can be told without solving.
bool has_room(const problems::Problem& problem, const Scheme& scheme);

/// Halves cells and steps, whichever leaves the larger error, until rounding or the limits end it. Each is judged from
/// its own differences, at the other's final size. Nothing where no grid could be solved.
std::optional<ComputedReference> climb(const problems::Problem& problem, const Scheme& scheme,
                                       const Observer& observer);

/// A bound on what is left after the last of these differences between successive grids, by the sum of those to come.
/// `expected` is the ratio between them for a smooth solution, and `size` the solution's. Infinite where they do not
/// shrink.
double remaining_error(const std::vector<double>& differences, double expected, double size);

}  // namespace pdetrial::harness
