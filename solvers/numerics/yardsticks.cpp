#include "solvers/numerics/yardsticks.hpp"

#include <algorithm>
#include <map>

#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::numerics {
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

/// The size that other unknowns would give it through its own equation and conditions, and so that their errors are a
/// share of. Zero where they cannot move it from zero.
double driven_size(const Problem& problem, const problems::Scales& scales, const Vector& rms, int unknown) {
  double largest = 0;
  const auto add = [&](problems::Sampled relation) {
    const double own = scales.gain(relation, unknown);
    std::map<problems::Expr, problems::Expr> at_rest;
    for (const problems::Expr& jet : jets_of(relation.residual)) {
      if (jet.index() == unknown) at_rest[jet] = 0;
    }
    relation.residual = substitute(relation.residual, at_rest);
    for (int other = 0; other < problem.unknown_count(); ++other) {
      if (const double push = scales.gain(relation, other) * rms[other]; push > 0)
        largest = std::max(largest, push / own);
    }
  };
  add(sampled(problem.domain, problem.equations[governing_equations(problem)[unknown]]));
  for (const problems::Condition& condition : problem.conditions) {
    if (std::ranges::count(jets_of(condition.residual), unknown, &problems::Expr::index) > 0)
      add(sampled(problem.domain, condition));
  }
  return largest;
}

/// A source or an initial value.
bool has_own_data(const Problem& problem, int unknown) {
  const auto is_given = [](const problems::Sampled& relation) {
    return !evaluate(without_unknowns(relation.residual), relation.points).isZero(0);
  };
  const auto starts_it = [&](const problems::Condition& condition) {
    return problem.domain.is_initial(condition.side) && leading_jet(condition.residual).index() == unknown &&
           is_given(sampled(problem.domain, condition));
  };
  return is_given(sampled(problem.domain, problem.equations[governing_equations(problem)[unknown]])) ||
         std::ranges::any_of(problem.conditions, starts_it);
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
    const bool is_rounding = rms[unknown] <= rounding_share * scale;
    if (!is_rounding && !(rms[unknown] <= noise[unknown] && noise[unknown] < noise_share * scale)) return false;
    // However small it is, it has a size of its own if that stands clear of its noise and of the others' rounding.
    const double driven = count > 1 ? driven_size(problem, scales, rms, unknown) : 0;
    const bool stands_clear = rms[unknown] > std::max(100 * noise[unknown], rounding_share * driven);
    return !stands_clear && (driven > 0 || rms[unknown] == 0 || (is_rounding && !has_own_data(problem, unknown)));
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
    const bool has_own_units = count == 1 || is_multiplier(problem, unknown);
    if (!has_own_units && sizes.maxCoeff() > 0) scale = std::min(scale, sizes.maxCoeff());
    if (problem.sizes.contains(unknown)) scale = problem.sizes.at(unknown);
    if (is_zero(unknown, scale)) result[unknown] = scale;
  }
  return result;
}

}  // namespace pdetrial::numerics
