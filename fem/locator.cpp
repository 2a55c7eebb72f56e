#include "fem/locator.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace pdetrial::fem {

Locator::Locator(const Geometry& geometry)
    : geometry_(geometry),
      per_axis_(problems::points_per_axis(static_cast<double>(geometry.mesh().vertices.rows()), geometry.dimension())),
      buckets_(static_cast<std::size_t>(std::pow(per_axis_, geometry.dimension()))) {
  const int dimension = geometry.dimension();
  for (const auto& column : geometry.mesh().vertices.colwise()) {
    std::vector<double> sorted(column.begin(), column.end());
    std::ranges::sort(sorted);
    std::vector<double>& dividers = dividers_.emplace_back();
    for (int i = 1; i < per_axis_; ++i) dividers.push_back(sorted[i * sorted.size() / per_axis_]);
  }
  for (int cell = 0; cell < std::ssize(geometry.mesh().cells); ++cell) {
    const Matrix corners = geometry.corners(cell);
    Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
    edges.topLeftCorner(dimension, dimension) = (corners.bottomRows(dimension).rowwise() - corners.row(0)).transpose();
    inverses_.emplace_back(edges.inverse());
    const Vector low = corners.colwise().minCoeff();
    const Vector high = corners.colwise().maxCoeff();
    const Vector margin = Vector::Constant(dimension, geometry.curved().contains(cell) ? (high - low).norm() / 4 : 0);
    const Eigen::Array3i first = bucket_of(low - margin);
    const Eigen::Array3i last = bucket_of(high + margin);
    for (int k = first[2]; k <= last[2]; ++k) {
      for (int j = first[1]; j <= last[1]; ++j) {
        for (int i = first[0]; i <= last[0]; ++i) buckets_[number_of({i, j, k})].push_back(cell);
      }
    }
  }
}

Eigen::Array3i Locator::bucket_of(const Vector& point) const {
  Eigen::Array3i bucket = Eigen::Array3i::Zero();
  for (Index axis = 0; axis < point.size(); ++axis)
    bucket[axis] = static_cast<int>(std::ranges::upper_bound(dividers_[axis], point[axis]) - dividers_[axis].begin());
  return bucket;
}

std::pair<int, Matrix> Locator::find(const Vector& point) const {
  const Mesh& mesh = geometry_.mesh();
  const int dimension = mesh.dimension();
  int best = 0;
  double best_depth = -HUGE_VAL;  // the least barycentric coordinate, which is negative outside the cell
  Eigen::Vector3d best_reference = Eigen::Vector3d::Zero();
  const auto consider = [&](int cell) {
    Eigen::Vector3d offset = Eigen::Vector3d::Zero();
    offset.head(dimension) = point - mesh.vertices.row(mesh.cells[cell][0]).transpose();
    const Eigen::Vector3d reference = inverses_[cell] * offset;
    const double depth = std::min(reference.head(dimension).minCoeff(), 1 - reference.sum());
    if (depth > best_depth) std::tie(best, best_depth, best_reference) = std::tie(cell, depth, reference);
  };
  // Edges between cells are straight, so the straight cells decide.
  for (const int cell : buckets_[number_of(bucket_of(point))]) consider(cell);
  for (int cell = 0; best_depth < -0.5 && cell < std::ssize(mesh.cells); ++cell) consider(cell);

  Matrix reference = best_reference.head(dimension).transpose();
  for (int step = 0; step < 6 && geometry_.curved().contains(best); ++step) {
    const Mapped mapped = geometry_.map(best, reference);
    reference +=
        (point.transpose() - mapped.points) * mapped.inverse[0].topLeftCorner(dimension, dimension).transpose();
  }
  return {best, reference};
}

}  // namespace pdetrial::fem
