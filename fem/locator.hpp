#pragma once

#include <vector>

#include "fem/geometry.hpp"

namespace pdetrial::fem {

/// Finds the cell that holds a point, through a grid of buckets that is as fine as the mesh is.
class Locator {
 public:
  explicit Locator(const Geometry& geometry);

  /// The cell, and the point's reference coordinates in it as one row. A point just outside gets the nearest cell.
  [[nodiscard]] std::pair<int, Matrix> find(const Vector& point) const;

 private:
  [[nodiscard]] Eigen::Array3i bucket_of(const Vector& point) const;
  [[nodiscard]] int number_of(const Eigen::Array3i& bucket) const {
    return bucket[0] + per_axis_ * (bucket[1] + per_axis_ * bucket[2]);
  }

  const Geometry& geometry_;
  int per_axis_;
  /// Along each axis, the positions between buckets.
  std::vector<std::vector<double>> dividers_;
  std::vector<std::vector<int>> buckets_;
  /// For each cell, the inverse of its straight map.
  std::vector<Eigen::Matrix3d> inverses_;
};

}  // namespace pdetrial::fem
