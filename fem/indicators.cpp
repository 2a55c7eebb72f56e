#include "fem/indicators.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "problems/analysis.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

/// Takes an element's values to a vector as long as the root mean square of what a lower degree cannot hold of them.
Matrix part_above(int degree, const Element& element, int dimension) {
  const Rule rule = simplex_rule(dimension, 2 * element.degree());
  const Vector roots = (rule.weights / rule.weights.sum()).cwiseSqrt();
  Matrix own = roots.asDiagonal() * element.tabulate(rule.points).transpose();
  if (degree < 0) return own;
  const Matrix lower = roots.asDiagonal() * Element(dimension, degree).tabulate(rule.points).transpose();
  return own - lower * (lower.transpose() * lower).llt().solve(lower.transpose() * own);
}

/// Some of the levels, each times the root of its share of the time.
Matrix weighted_levels(const numerics::Levels& levels) {
  constexpr Index most_levels = 100;
  const std::vector<double>& times = levels.times;
  if (times.empty()) return levels.values;
  const Index steps = std::ssize(times) - 1;
  Matrix values(levels.values.rows(), std::min(steps, most_levels));
  for (Index i = 0; i < values.cols(); ++i) {
    const Index from = i * steps / values.cols();
    const Index to = (i + 1) * steps / values.cols();
    values.col(i) = levels.values.col(to) * std::sqrt((times[to] - times[from]) / (times.back() - times.front()));
  }
  return values;
}

Vector shares_of_volume(const Geometry& geometry) {
  const Vector volumes = Vector::NullaryExpr(std::ssize(geometry.mesh().cells), [&](Index cell) {
    const Matrix corners = geometry.corners(static_cast<int>(cell));
    return std::abs((corners.bottomRows(geometry.dimension()).rowwise() - corners.row(0)).determinant());
  });
  return volumes / volumes.sum();
}

}  // namespace

Indicators::Indicators(const numerics::NodalSolution& solution, const problems::Problem& problem,
                       const numerics::Search& search)
    : highest_parts_(Vector::Zero(problem.unknown_count())),
      decays_(highest_parts_),
      dimension_(problem.domain.space_dimension()) {
  const auto& space = dynamic_cast<const FunctionSpace&>(solution.space());
  const Vector shares = shares_of_volume(space.geometry());
  const Matrix values = weighted_levels(solution.levels());
  squares_ = Vector::Zero(shares.size());
  int lowest_degree = space.geometry().degree();
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (search.leaves_out(unknown)) continue;
    const Element& element = space.element(unknown);
    const Matrix highest = part_above(element.degree() - 1, element, dimension_) / search.sizes()[unknown];
    const Matrix highest_two = part_above(element.degree() - 2, element, dimension_) / search.sizes()[unknown];
    Eigen::ArrayXd tops(shares.size());
    Eigen::ArrayXd squared_decays(shares.size());
#pragma omp parallel for schedule(static) if (shares.size() > 1000)
    for (int cell = 0; cell < shares.size(); ++cell) {
      const Matrix local = values(space.dofs(unknown, cell), Eigen::placeholders::all);
      tops[cell] = (highest * local).squaredNorm();
      squared_decays[cell] = tops[cell] > 0 ? tops[cell] / (highest_two * local).squaredNorm() : 0;
    }
    // An error in a small cell, as at a corner, spreads far beyond it. A pressure's does not.
    const Eigen::ArrayXd own = tops * shares.array().pow(numerics::is_multiplier(problem, unknown) ? 1 : 0.5);
    squares_ += own.matrix();
    highest_parts_[unknown] = std::sqrt(shares.dot(tops.matrix()));
    decays_[unknown] = own.sum() > 0 ? std::sqrt((own * squared_decays).sum() / own.sum()) : 1;
    lowest_degree = std::min(lowest_degree, space.element(unknown).degree());
  }
  // Smaller cells would be lost to rounding.
  const double least_share = std::pow(space_order(problem) > 2 ? 1e-4 : 1e-10, dimension_);
  squares_ = (shares.array() < least_share).select(0, squares_);
  gain_ = 2.0 * lowest_degree / dimension_ - 0.5;
}

double Indicators::error_from(int unknown, double gap) const {
  // At a corner, one degree more removes only about half of the error, so about as much as the gap is left.
  constexpr double at_a_corner = 1.3;
  const double explained = std::min(gap, 2 * highest_parts_[unknown]);
  return explained * std::clamp(2 * decays_[unknown], 0.1, at_a_corner) + (gap - explained) * at_a_corner;
}

Eigen::ArrayXd Indicators::cuts_down_to(double square) const {
  constexpr double most_halvings = 3;
  return ((squares_ / square).array().max(1).log() / (std::numbers::ln2 * (gain_ + 1)))
      .ceil()
      .min(most_halvings * dimension_);
}

std::vector<int> Indicators::cuts_for(double goal, double most_cells) const {
  Eigen::ArrayXd cuts = Eigen::ArrayXd::Zero(squares_.size());
  double square = squares_.maxCoeff();
  for (int round = 0; round < 200 && square > 0; ++round) {
    square /= 1.5;
    const Eigen::ArrayXd more = cuts_down_to(square);
    if (Eigen::pow(2.0, more).sum() > most_cells) break;
    cuts = more;
    if ((squares_.array() * Eigen::pow(2.0, -gain_ * cuts)).sum() <= goal * goal) break;
  }
  const Eigen::ArrayXi whole = cuts.cast<int>();
  return {whole.begin(), whole.end()};
}

}  // namespace pdetrial::fem
