#pragma once

#include "solvers/neural/objective.hpp"

namespace pdetrial::neural {

/// How many points each term of a loss gets, and the drawing of them.
class TrainingPoints {
 public:
  /// From a term's usual count to the one that is drawn.
  using Resize = int (*)(int);

  /// All three must outlive it.
  TrainingPoints(const Domain& domain, const std::vector<Term>& terms, const solvers::Options& options)
      : domain_(domain), terms_(terms), options_(options) {}

  /// Gives every term of `objective` new points, but for those with points of their own. Throws RunError where a term
  /// gets none.
  void draw(Objective& objective, const Sampler& sampler, Random& random, Resize resize = nullptr) const;

  /// Those that `objective` now has from a sampler.
  [[nodiscard]] PointCounts count(const Objective& objective) const;

 private:
  [[nodiscard]] int count_for(int side) const;

  const Domain& domain_;
  const std::vector<Term>& terms_;
  const solvers::Options& options_;
};

}  // namespace pdetrial::neural
