#pragma once

#include "problems/scales.hpp"
#include "solvers/numerics/nodal_solution.hpp"

namespace pdetrial::numerics {

/// How far two classical solutions are apart. Each entry is an unknown's root mean square over the domain.
struct Distance {
  Vector difference;
  /// Of the finer solution.
  Vector size;
  /// The largest difference at any one time, weighted by the share of the time span for which the equation would keep
  /// it.
  ///
  /// Two grids that both damp a wave agree ever after. But they lose it at different times, and in between they differ
  /// by the whole wave. Diffusion would have removed a short one anyway.
  Vector lasting;
};

class DistanceMeter {
 public:
  /// A quick one looks at fewer times and, on a large grid, fewer points at each. It is for use on a run's clock.
  enum class Care : std::uint8_t { thorough, quick };

  /// `problem` must outlive it.
  explicit DistanceMeter(const problems::Problem& problem, Care care = Care::thorough);

  /// On a rule that follows the coarser one's cells and levels. Differences before the share `first_share` of the time
  /// span, where steps stop shrinking, are not taken to last.
  [[nodiscard]] Distance operator()(const NodalSolution& coarse, const NodalSolution& fine, double first_share) const;

 private:
  /// A wave with wavenumber k decays at the rate `coefficient * k^order`, or faster.
  struct Damping {
    bool evolves = false;
    double coefficient = 0;
    int order = 2;
  };

  [[nodiscard]] Damping damping_of(int unknown) const;

  const problems::Problem& problem_;
  Care care_;
  std::vector<Damping> dampings_;
};

}  // namespace pdetrial::numerics
