#include "problems/features/spectrum.hpp"

#include <algorithm>
#include <numbers>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

using std::numbers::pi;

/// cos(pi * half_waves * s - phase), for s from 0 to 1 along an axis.
struct Wave {
  double half_waves;
  double phase;
};

/// A side that is no end of an axis stands for both ends of every axis in space.
bool is_held_at(const Problem& problem, int unknown, int axis, bool upper) {
  return std::ranges::any_of(problem.conditions, [&](const Condition& condition) {
    const Plane* plane = problem.domain.sides[condition.side].plane();
    const bool is_there =
        plane == nullptr ? axis != problem.domain.time_axis() : plane->axis == axis && plane->upper == upper;
    return is_there && jets_of(condition.residual) == std::vector{Expr::jet(unknown)};
  });
}

std::vector<Wave> waves_along(const Problem& problem, int unknown, int axis, int count) {
  const bool at_lower = is_held_at(problem, unknown, axis, false);
  const bool at_upper = is_held_at(problem, unknown, axis, true);
  std::vector<Wave> waves;
  for (int i = 0; i < count; ++i) {
    if (problem.domain.axes[axis].periodic) {
      waves.push_back({static_cast<double>(i + i % 2), i % 2 * pi / 2});
    } else {
      waves.push_back({i + (at_lower ? 0.5 : 0) + (at_upper ? 0.5 : 0), at_lower ? pi / 2 : 0});
    }
  }
  return waves;
}

}  // namespace

std::vector<Mode> longest_waves(const Problem& problem, int unknown, const Rule& rule, const Vector& values) {
  const Domain& domain = problem.domain;
  const int count = std::array{24, 12, 4, 3}.at(domain.dimension() - 1);
  std::vector<Mode> modes{{ByAxis::Ones(domain.dimension()), 0}};
  Matrix products = rule.weights.cwiseProduct(values);  // a column for each mode along the axes so far
  double box_volume = 1;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const Axis& range = domain.axes[axis];
    const Eigen::ArrayXd unit = (rule.points.col(axis).array() - range.lower) / range.length();
    const bool is_last = axis + 1 == domain.dimension();
    Matrix next(is_last ? 1 : products.rows(), products.cols() * count);
    std::vector<Mode> longer;
    for (const auto& [half_waves, phase] : waves_along(problem, unknown, axis, count)) {
      const Vector wave = (half_waves == 0 ? 1 : std::numbers::sqrt2) * (pi * half_waves * unit - phase).cos();
      next.middleCols(std::ssize(longer), products.cols()) =
          is_last ? Matrix(wave.transpose() * products) : Matrix(wave.asDiagonal() * products);
      for (const Mode& mode : modes) longer.emplace_back(mode).half_waves[axis] = std::max(1.0, half_waves);
    }
    products = std::move(next);
    modes = std::move(longer);
    box_volume *= range.length();
  }
  const double square = rule.weights.dot(values.cwiseAbs2());
  for (Index i = 0; i < products.cols(); ++i) modes[i].share = std::pow(products(0, i), 2) / (box_volume * square);
  return modes;
}

}  // namespace pdetrial::problems
