#include "solvers/numerics/sampling.hpp"

#include <cmath>

#include "problems/analysis.hpp"
#include "solvers/numerics/grid.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Rule;
using Interpolation = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Entries = std::vector<Eigen::Triplet<double>>;

Interpolation from_entries(Index rows, Index columns, const Entries& entries) {
  Interpolation matrix(rows, columns);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

Interpolation along(const Line& line, const Vector& positions, int order) {
  Entries entries;
  Stencil stencil;
  for (Index row = 0; row < positions.size(); ++row) {
    line.interpolate(positions[row], order, stencil);
    for (int k = 0; k < std::ssize(stencil.weights); ++k)
      entries.emplace_back(row, line.wrapped(stencil.first + k), stencil.weights[k]);
  }
  return from_entries(positions.size(), line.nodes(), entries);
}

}  // namespace

SamplePoints sample_points_of(const Space& space, double most_points) {
  SamplePoints points;
  const auto* grid = dynamic_cast<const Grid*>(&space);
  if (grid == nullptr || grid->dimension() == 1) {
    points.factors = {space.rule()};
  } else {
    for (int axis = 0; axis < grid->dimension(); ++axis) {
      const Rule all = grid->rule_along(axis);
      const double surplus = static_cast<double>(all.weights.size()) / std::pow(most_points, 1.0 / grid->dimension());
      // An odd stride takes each of a cell's points in turn.
      const Index stride = 1 + 2 * static_cast<Index>(surplus / 2);
      const auto rows = Eigen::seq(stride / 2, all.weights.size() - 1, stride);
      points.factors.push_back({all.points(rows, Eigen::placeholders::all), all.weights(rows)});
    }
  }
  points.weights = product(points.factors).weights;
  points.weights /= points.weights.sum();
  return points;
}

std::vector<Sampler> Sampler::all(const Space& space, int unknown, const SamplePoints& points,
                                  const std::vector<Derivative>& derivatives) {
  std::vector<Sampler> samplers(derivatives.size());
  const auto* grid = dynamic_cast<const Grid*>(&space);
  const bool is_product = grid != nullptr && std::ssize(points.factors) == grid->dimension();
  const Matrix scattered = is_product ? Matrix() : product(points.factors).points;
  std::vector<LocalWeights> locals(scattered.rows());
#pragma omp parallel for schedule(static) if (scattered.rows() > 1000)
  for (Index i = 0; i < scattered.rows(); ++i) space.weights_at(scattered.row(i), unknown, derivatives, locals[i]);
  for (Index j = 0; Sampler& sampler : samplers) {
    sampler.first_ = space.first_dof(unknown);
    sampler.count_ = space.count(unknown);
    for (int axis = 0; is_product && axis < grid->dimension(); ++axis)
      sampler.factors_.push_back(
          along(grid->line(axis), points.factors[axis].points, problems::count_along(derivatives[j], axis)));
    Entries entries;
    for (Index row = 0; row < scattered.rows(); ++row) {
      const auto& [dofs, weights] = locals[row];
      for (Index k = 0; k < weights.rows(); ++k) entries.emplace_back(row, dofs[k] - sampler.first_, weights(k, j));
    }
    if (!is_product) sampler.factors_.push_back(from_entries(scattered.rows(), sampler.count_, entries));
    ++j;
  }
  return samplers;
}

Vector Sampler::operator()(const Vector& dofs) const {
  Matrix values = dofs.segment(first_, count_);
  // Each factor acts on the axis that varies fastest, and then makes it the slowest.
  for (const Interpolation& factor : factors_)
    values = (Matrix::Map(values.data(), factor.cols(), values.size() / factor.cols()).transpose() * factor.transpose())
                 .eval();
  return values.reshaped();
}

}  // namespace pdetrial::numerics
