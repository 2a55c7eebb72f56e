#pragma once

#include <Eigen/SparseCore>
#include <vector>

#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {

/// A quadrature that follows a space's cells. Its weights add up to 1.
struct SamplePoints {
  /// The factors of a product along each axis, for a grid; otherwise the one rule.
  std::vector<problems::Rule> factors;
  Vector weights;
};
/// On a grid in the plane or in space, it leaves out lines evenly until about `most_points` are left.
SamplePoints sample_points_of(const Space& space, double most_points);

/// Takes degrees of freedom to one derivative of an unknown at sample points.
class Sampler {
 public:
  /// One for each derivative.
  static std::vector<Sampler> all(const Space& space, int unknown, const SamplePoints& points,
                                  const std::vector<Derivative>& derivatives);

  [[nodiscard]] Vector operator()(const Vector& dofs) const;

 private:
  Index first_ = 0;
  Index count_ = 0;
  /// One for each factor of the points.
  std::vector<Eigen::SparseMatrix<double, Eigen::RowMajor>> factors_;
};

}  // namespace pdetrial::numerics
