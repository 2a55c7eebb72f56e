#include "solvers/numerics/distance.hpp"

#include <algorithm>
#include <set>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/sampling.hpp"
#include "solvers/numerics/yardsticks.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Derivative;
using problems::Expr;
using problems::Rule;

/// Times between the levels, as dense as they are and denser after each joint, with weights that add up to 1.
Rule times_between(const Levels& levels, int most_parts) {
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

DistanceMeter::DistanceMeter(const problems::Problem& problem, Care care) : problem_(problem), care_(care) {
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
  const bool is_quick = care_ == Care::quick && domain.has_time();
  const SamplePoints space = sample_points_of(coarse.space(), is_quick ? 1e4 : HUGE_VAL);
  const Rule times = times_between(coarse.levels(), is_quick ? 32 : 256);
  const Vector zero = Vector::Zero(problem_.unknown_count());
  Distance squares{zero, zero, zero};
  for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
    const Damping& damping = dampings_[unknown];
    std::vector<Derivative> derivatives{{}};
    for (int axis = 0; axis < domain.space_dimension() && damping.coefficient > 0; ++axis)
      derivatives.push_back({axis});
    const std::vector<Sampler> from_coarse = Sampler::all(coarse.space(), unknown, space, derivatives);
    const std::vector<Sampler> from_fine = Sampler::all(fine.space(), unknown, space, derivatives);
    const bool about_mean = is_measured_about_its_mean(problem_, unknown);
    const auto mean_square = [&](const Vector& values) {
      return space.weights.dot((values.array() - (about_mean ? space.weights.dot(values) : 0)).square().matrix());
    };
    for (Index i = 0; i < times.weights.size(); ++i) {
      const Vector coarse_dofs = coarse.values_at(times.points(i));
      const Vector fine_dofs = fine.values_at(times.points(i));
      const Vector values = from_fine[0](fine_dofs);
      const double difference = mean_square(values - from_coarse[0](coarse_dofs));
      squares.difference[unknown] += times.weights[i] * difference;
      squares.size[unknown] += times.weights[i] * mean_square(values);
      const bool is_early = times.points(i) < time.lower + first_share * time.length();
      if (!damping.evolves || is_early || difference <= squares.lasting[unknown]) continue;
      double squared_wavenumber = 0;
      for (std::size_t slope = 1; slope < derivatives.size(); ++slope)
        squared_wavenumber +=
            space.weights.dot((from_fine[slope](fine_dofs) - from_coarse[slope](coarse_dofs)).cwiseAbs2()) / difference;
      const double decay = 2 * damping.coefficient * std::pow(squared_wavenumber, damping.order / 2) * time.length();
      squares.lasting[unknown] = std::max(squares.lasting[unknown], difference / std::max(1.0, decay));
    }
  }
  return {squares.difference.cwiseSqrt(), squares.size.cwiseSqrt(), squares.lasting.cwiseSqrt()};
}

}  // namespace pdetrial::numerics
