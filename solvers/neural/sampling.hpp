#pragma once

#include <functional>

#include "core/random.hpp"
#include "problems/geometry/region.hpp"
#include "solvers/options.hpp"

/// Training points. Weights are relative: a term's loss is a weighted mean.
namespace pdetrial::neural {

using pdetrial::Random;
using problems::Rule;

/// What a sampler is asked for: about `count` points inside the domain or, if `side` is not `inside`, on that side.
struct Request {
  static constexpr int inside = problems::Region::inside;

  const problems::Domain& domain;
  int side;
  int count;
  Random& random;

  [[nodiscard]] problems::Region region() const { return problems::Region(domain, side); }
  /// Points along each axis of the place, for a grid of `count`.
  [[nodiscard]] int per_axis() const;
};

using Sampler = std::function<Rule(const Request&)>;

Rule equally_weighted(Matrix points);

/// Independent and uniform.
Rule random_points(const Request& request);
/// The nodes of the grid, with those on the boundary.
Rule grid_points(const Request& request);
/// The nodes of the grid that are on no side with conditions.
Rule split_grid_points(const Request& request);
/// The nodes of the grid, each moved at random by a quarter cell (in standard deviation), inside the domain.
Rule jittered_grid_points(const Request& request);
/// Gauss points, which crowd towards the boundary without touching it, with their quadrature weights.
Rule gauss_points(const Request& request);

}  // namespace pdetrial::neural
