#include "harness/scoring/distance.hpp"

#include <Eigen/SparseCore>
#include <algorithm>
#include <set>

#include "harness/scoring/yardsticks.hpp"
#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::harness {
namespace {

using numerics::NodalSolution;
using problems::Derivative;
using problems::Expr;
using problems::Rule;

/// Takes degrees of freedom to some derivatives of an unknown at points: row `point * derivatives + derivative`.
using Interpolation = Eigen::SparseMatrix<double, Eigen::RowMajor>;

Interpolation interpolation(const numerics::Space& space, int unknown, const Matrix& points,
                            const std::vector<Derivative>& derivatives) {
  std::vector<numerics::LocalWeights> locals(points.rows());
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < points.rows(); ++i) space.weights_at(points.row(i), unknown, derivatives, locals[i]);
  std::vector<Eigen::Triplet<double>> entries;
  for (Index row = 0; const auto& [dofs, weights] : locals) {
    for (Index j = 0; j < weights.cols(); ++j, ++row) {
      for (Index k = 0; k < weights.rows(); ++k) entries.emplace_back(row, dofs[k], weights(k, j));
    }
  }
  Interpolation matrix(points.rows() * std::ssize(derivatives), space.size());
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

/// Times between the levels, as dense as they are and denser after each joint, with weights that add up to 1.
Rule times_between(const numerics::Levels& levels) {
  constexpr int most_parts = 256;
  const std::vector<double>& times = levels.times;
  if (times.empty()) return {Matrix::Zero(1, 1), Vector::Ones(1)};
  // Places are counted in steps.
  const int steps = static_cast<int>(times.size()) - 1;
  const int parts = std::min(most_parts, 2 * steps);
  std::set<double> cuts;
  for (int i = 0; i <= parts; ++i) cuts.insert(static_cast<double>(i) * steps / parts);
  std::vector<int> starts = levels.joints;
  starts.push_back(0);
  for (const int start : starts) {
    if (std::ssize(starts) > most_parts / 8) break;
    cuts.insert(start);
    for (int half_steps = 1; half_steps * parts < 4 * steps; half_steps *= 2)
      cuts.insert(std::min<double>(steps, start + half_steps / 2.0));
  }
  const auto time_at = [&](double place) {
    const int step = std::min(steps - 1, static_cast<int>(place));
    return std::lerp(times[step], times[step + 1], place - step);
  };
  const std::vector<double> places(cuts.begin(), cuts.end());
  Rule rule{Matrix(places.size() - 1, 1), Vector(places.size() - 1)};
  for (Index i = 0; i < rule.weights.size(); ++i) {
    rule.points(i) =
        time_at(std::lerp(places[i], places[i + 1], std::fmod(0.3 + 0.618034 * static_cast<double>(i), 1)));
    rule.weights[i] = (time_at(places[i + 1]) - time_at(places[i])) / (times.back() - times.front());
  }
  return rule;
}

}  // namespace

DistanceMeter::DistanceMeter(const problems::Problem& problem) : problem_(problem) {
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) dampings_.push_back(damping_of(unknown));
}

DistanceMeter::Damping DistanceMeter::damping_of(int unknown) const {
  const problems::Domain& domain = problem_.domain;
  const int in_time = time_order(problem_, unknown);
  Damping damping{.evolves = in_time > 0, .coefficient = 0, .order = space_order(problem_, unknown)};
  if (in_time != 1 || damping.order == 0 || damping.order % 2 == 1) return damping;
  const problems::Scales scales(problem_);
  std::vector<Expr> state;
  for (int k = 0; k < problem_.unknown_count(); ++k) state.emplace_back(scales.offset(k) + scales.size(k) / 2);
  const auto [equation, points, weights] = sampled(domain, problem_.equations[governing_equations(problem_)[unknown]]);
  const Expr inertia = partial(equation, Expr::jet(unknown, {domain.time_axis()}));
  damping.coefficient = HUGE_VAL;
  for (int axis = 0; axis < domain.space_dimension(); ++axis) {
    const Expr ratio = abs(partial(equation, Expr::jet(unknown, Derivative(damping.order, axis))) / inertia);
    const Eigen::ArrayXd values = evaluate(with_unknowns(ratio, state), points);
    // The harmonic mean, in which a thin barrier counts for as much as it holds back.
    damping.coefficient =
        std::min(damping.coefficient, 1 / weights.dot(values.isNaN().select(0, values).inverse().matrix()));
  }
  return damping;
}

Distance DistanceMeter::operator()(const NodalSolution& coarse, const NodalSolution& fine, double first_share) const {
  const problems::Domain& domain = problem_.domain;
  const problems::Axis& time = domain.axes.back();
  Rule space = coarse.space().rule();
  space.weights /= space.weights.sum();
  const Rule times = times_between(coarse.levels());
  const Vector zero = Vector::Zero(problem_.unknown_count());
  Distance squares{zero, zero, zero};
  for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
    const Damping& damping = dampings_[unknown];
    std::vector<Derivative> derivatives{{}};
    for (int axis = 0; axis < domain.space_dimension() && damping.coefficient > 0; ++axis)
      derivatives.push_back({axis});
    const Interpolation from_coarse = interpolation(coarse.space(), unknown, space.points, derivatives);
    const Interpolation from_fine = interpolation(fine.space(), unknown, space.points, derivatives);
    const bool about_mean = is_measured_about_its_mean(problem_, unknown);
    const auto mean_square = [&](const Vector& values) {
      return space.weights.dot((values.array() - (about_mean ? space.weights.dot(values) : 0)).square().matrix());
    };
    for (Index i = 0; i < times.weights.size(); ++i) {
      const Vector values = from_fine * fine.values_at(times.points(i));
      const Matrix change = (values - from_coarse * coarse.values_at(times.points(i)))
                                .reshaped(std::ssize(derivatives), space.weights.size());
      const double difference = mean_square(change.row(0));
      squares.difference[unknown] += times.weights[i] * difference;
      squares.size[unknown] +=
          times.weights[i] * mean_square(values(Eigen::seqN(0, space.weights.size(), std::ssize(derivatives))));
      if (!damping.evolves || difference == 0 || times.points(i) < time.lower + first_share * time.length()) continue;
      const double squared_wavenumber =
          space.weights.dot(change.bottomRows(change.rows() - 1).colwise().squaredNorm()) / difference;
      const double decay = 2 * damping.coefficient * std::pow(squared_wavenumber, damping.order / 2) * time.length();
      squares.lasting[unknown] = std::max(squares.lasting[unknown], difference / std::max(1.0, decay));
    }
  }
  return {squares.difference.cwiseSqrt(), squares.size.cwiseSqrt(), squares.lasting.cwiseSqrt()};
}

}  // namespace pdetrial::harness
