#include "harness/scoring/yardsticks.hpp"

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/scales.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::harness {
namespace {

using problems::Problem;

/// Below this share of its scale, an unknown is rounding.
constexpr double rounding_share = 1e-12;
/// An unknown that is lost in its noise counts as zero only if that noise is below this share of its scale.
constexpr double noise_share = 1e-4;

double balancing_size(const Problem& problem, const problems::Scales& scales, const Vector& rms, int unknown) {
  double least = HUGE_VAL;
  for (const problems::Expr& equation : problem.equations) {
    const problems::Sampled relation = sampled(problem.domain, equation);
    double others = 0;
    for (int other = 0; other < problem.unknown_count(); ++other) {
      if (other != unknown) others = std::max(others, scales.gain(relation, other) * rms[other]);
    }
    if (others > 0) least = std::min(least, others / scales.gain(relation, unknown));
  }
  return least;
}

}  // namespace

bool is_measured_about_its_mean(const Problem& problem, int unknown) {
  const auto pins_it = [&](const problems::Constraint& pin) {
    return jets_of(pin.residual) == std::vector{problems::Expr::jet(unknown)};
  };
  return problem.unknown_count() > 1 && std::ranges::any_of(problem.constraints, pins_it) &&
         is_shift_invariant(problem, unknown) && time_order(problem, unknown) == 0;
}

std::vector<std::optional<double>> scales_of_zeros(const Problem& problem, const Vector& rms, const Vector& noise) {
  const int count = problem.unknown_count();
  const problems::Scales scales(problem);
  const auto is_zero = [&](int unknown, double scale) {
    return rms[unknown] <= rounding_share * scale ||
           (rms[unknown] <= noise[unknown] && noise[unknown] < noise_share * scale);
  };
  // Zeros are no measure for each other.
  Vector sizes = rms;
  for (int unknown = 0; unknown < count; ++unknown) {
    if (is_zero(unknown, std::min(scales.size(unknown), count > 1 ? rms.maxCoeff() : HUGE_VAL))) sizes[unknown] = 0;
  }
  std::vector<std::optional<double>> result(count);
  for (int unknown = 0; unknown < count; ++unknown) {
    double scale = count > 1 ? balancing_size(problem, scales, sizes, unknown) : HUGE_VAL;
    if (std::isinf(scale)) scale = scales.size(unknown);
    const bool has_own_units = count == 1 || numerics::is_multiplier(problem, unknown);
    if (!has_own_units && sizes.maxCoeff() > 0) scale = std::min(scale, sizes.maxCoeff());
    if (problem.sizes.contains(unknown)) scale = problem.sizes.at(unknown);
    if (is_zero(unknown, scale)) result[unknown] = scale;
  }
  return result;
}

}  // namespace pdetrial::harness
