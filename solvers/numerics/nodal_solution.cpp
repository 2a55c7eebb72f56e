#include "solvers/numerics/nodal_solution.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "solvers/numerics/interpolation.hpp"
#include "solvers/storage.hpp"

namespace pdetrial::numerics {
namespace {

/// In four sums, since one would wait for each addition.
double weighted_sum(const double* weights, const std::vector<int>& dofs, const double* values) {
  std::array<double, 4> sums{};
  std::size_t k = 0;
  for (; k + sums.size() <= dofs.size(); k += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += weights[k + lane] * values[dofs[k + lane]];
  }
  for (; k < dofs.size(); ++k) sums[0] += weights[k] * values[dofs[k]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

NodalSolution::NodalSolution(std::shared_ptr<const Space> space, Levels levels)
    : space_(std::move(space)), levels_(std::move(levels)) {}

NodalSolution::NodalSolution(std::shared_ptr<const Space> space, const solvers::Json& saved)
    : NodalSolution(std::move(space), Levels{saved.at("times"), solvers::load_matrix(saved.at("values")),
                                             saved.at("time_order"), saved.value("time_joints", std::vector<int>())}) {
  if (levels_.values.rows() != space_->size()) throw InputError("the stored values do not fit the stored grid");
}

solvers::Json NodalSolution::save() const {
  return {{"space", space_->save()},
          {"times", levels_.times},
          {"values", solvers::save_matrix(levels_.values)},
          {"time_order", levels_.order},
          {"time_joints", levels_.joints}};
}

NodalSolution::Window NodalSolution::window_at(double time) const {
  if (levels_.times.empty()) return {};
  const int step = interval_of(levels_.times, time);
  const auto next_joint = std::ranges::upper_bound(levels_.joints, step);
  const int first = next_joint == levels_.joints.begin() ? 0 : *(next_joint - 1);
  const int last = next_joint == levels_.joints.end() ? static_cast<int>(levels_.times.size()) - 1 : *next_joint;
  const int count = std::min(levels_.order + 2, last - first + 1);
  return {std::clamp(step + 1 - count / 2, first, last + 1 - count), count};
}

Vector NodalSolution::values_at(double time) const {
  const auto [first, count] = window_at(time);
  Vector weights = Vector::Ones(count);
  if (count > 1)
    lagrange_weights(std::span(levels_.times).subspan(first, count), time, 0, std::span(weights.data(), count));
  return levels_.values.middleCols(first, count) * weights;
}

Matrix NodalSolution::evaluate(const Matrix& points, const std::vector<Expr>& jets) const {
  const std::vector<double>& times = levels_.times;
  const auto dimension = static_cast<int>(space_->nodes(0).cols());
  Matrix result(points.rows(), std::ssize(jets));
  for (int unknown = 0; unknown < space_->unknowns(); ++unknown) {
    std::vector<Index> columns;
    std::vector<Derivative> in_space;
    std::vector<int> in_time;
    for (Index j = 0; j < result.cols(); ++j) {
      if (jets[j].index() != unknown) continue;
      const auto [space, time] = split(jets[j].derivative(), dimension);
      const auto at_once = times.empty() && points.rows() > 1
                               ? space_->values_at_once(points, levels_.values.col(0), unknown, space)
                               : std::nullopt;
      if (at_once) {
        result.col(j) = *at_once;
        continue;
      }
      columns.push_back(j);
      in_space.push_back(space);
      in_time.push_back(time);
    }
    if (columns.empty()) continue;
#pragma omp parallel if (points.rows() > 1000)
    {
      LocalWeights local;
      Vector point(dimension);
      std::array<double, 16> over_time{1};
#pragma omp for schedule(static)
      for (Index i = 0; i < points.rows(); ++i) {
        point = points.row(i).head(dimension);
        space_->weights_at(point, unknown, in_space, local);
        const auto [first, window] = times.empty() ? Window() : window_at(points(i, dimension));
        for (Index j = 0; j < std::ssize(columns); ++j) {
          if (!times.empty())
            lagrange_weights(std::span(times).subspan(first, window), points(i, dimension), in_time[j], over_time);
          double sum = 0;
          for (int level = 0; level < window; ++level)
            sum += over_time[level] *
                   weighted_sum(local.weights.col(j).data(), local.dofs, levels_.values.col(first + level).data());
          result(i, columns[j]) = sum;
        }
      }
    }
  }
  return result;
}

}  // namespace pdetrial::numerics
