#include "harness/scoring/computed_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fem/adaptivity.hpp"
#include "fem/fem.hpp"
#include "problems/analysis.hpp"
#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/search.hpp"
#include "solvers/numerics/shocks.hpp"
#include "solvers/spectral/fourier.hpp"
#include "solvers/spectral/spectral.hpp"

namespace pdetrial::harness {
namespace {

using numerics::Grading;
using numerics::has_shocks;
using problems::Problem;

/// Above this error, a second scheme is tried.
constexpr double doubtful_error = 1e-3;

struct Limits {
  double nodes;
  double values;
};

bool has_layers(const Problem& problem) {
  return std::ranges::any_of(features_of(problem).extended, [&](const problems::Extended& feature) {
    Index across = 0;
    feature.thickness.minCoeff(&across);
    return numerics::piece_for_layers(feature, static_cast<int>(across), problem.domain).has_value();
  });
}

Limits limits_for(const Problem& problem) {
  const int dimension = problem.domain.space_dimension();
  // The others take LU factors, or many of them.
  const bool is_cheap = problem.unknown_count() == 1 && space_order(problem) <= 2 && is_linear(problem);
  if (!problem.domain.has_time()) {
    const double nodes =
        is_cheap ? std::array{4e4, 3.5e5, 1.3e5}.at(dimension - 1) : std::array{4e4, 2e5, 6e4}.at(dimension - 1);
    // A grid that is long and narrow has small factors.
    const double allowed = dimension == 2 && has_layers(problem) ? 3 * nodes : nodes;
    return {allowed, allowed};
  }
  return {std::array{2e4, 4e4, 2e4}.at(dimension - 1), is_linear(problem) ? 5e6 : 2.5e6};
}

/// From the most to the least that can be followed.
std::vector<Grading> gradings_for(const Problem& problem) {
  const int dimension = problem.domain.space_dimension();
  const int pieces = dimension == 3 || (dimension == 2 && problem.domain.has_time()) ? 4 : 8;
  Grading full{.pieces = pieces,
               .at_sides = std::array{1.0 / 4096, 1.0 / 128, 1.0}.at(dimension - 1),
               .at_joints = std::array{1.0 / 4096, 1.0 / 256, 1.0 / 16}.at(dimension - 1)};
  if (space_order(problem) > 2) full.at_sides = full.at_joints = 1.0 / 16;  // rounding grows as the fourth power
  if (problem.domain.has_time())
    full.at_start = std::clamp(numerics::quickest_change(problem, features_of(problem)), 1e-10, 1.0 / 64);
  Grading features_only = full;
  features_only.at_sides = features_only.at_joints = 1;
  Grading few_pieces = features_only;
  few_pieces.pieces = has_layers(problem) ? 2 : pieces / 2;
  Grading none = features_only;
  none.follows_features = false;
  return {full, features_only, few_pieces, none};
}

Scheme elements_for(const Problem& problem) {
  const auto [nodes, values] = limits_for(problem);
  const int highest = problem.domain.space_dimension() == 3 && space_order(problem) <= 2 ? 3 : 4;
  const int lowest = space_order(problem) > 2 ? 3 : 2;
  Scheme scheme{};
  const std::vector<Grading> gradings = gradings_for(problem);
  for (const Grading& grading : gradings) {
    // Degree 2 on a finer grading is no match for degree 3.
    for (int degree = highest; degree >= (&grading == &gradings[0] ? std::min(3, highest) : lowest); --degree) {
      scheme = {"fem", degree, grading, nodes, values};
      if (has_room(problem, scheme)) return scheme;
    }
  }
  return scheme;
}

Scheme differences_for(const Problem& problem) {
  const auto [nodes, values] = limits_for(problem);
  Scheme scheme{};
  for (Grading grading : gradings_for(problem)) {
    // A shock crosses small cells at a cost, and is not where it started.
    grading.at_sides = grading.at_joints = 1;
    scheme = {"fdm", 2, grading, nodes, values, has_shocks(problem)};
    if (has_room(problem, scheme)) break;
  }
  return scheme;
}

/// Raises the better one's errors to what its distance from the other shows.
void hold_against(const Problem& problem, ComputedReference& better, const ComputedReference& other) {
  // The first gives the points. One polynomial can only be sampled on a product of lines, such as its own.
  const bool gives_points = better.method == "spectral";
  const Vector gaps = numerics::DistanceMeter(problem)(*(gives_points ? better : other).solution,
                                                       *(gives_points ? other : better).solution, 1)
                          .difference;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    double& error = better.accuracies[unknown].error;
    const double others = other.accuracies[unknown].error;
    if (gaps[unknown] > error + others) error = gaps[unknown] + others;
  }
}

/// Keeps the better of two references in `best`.
void weigh_against(const Problem& problem, std::optional<ComputedReference>& best,
                   std::optional<ComputedReference> other) {
  if (!best || (other && other->error() < best->error())) std::swap(best, other);
  if (other) hold_against(problem, *best, *other);
}

std::optional<ComputedReference> on_graded_grids(const Problem& problem, const Observer& observer) {
  const bool differences_first = has_shocks(problem);
  std::optional<ComputedReference> best =
      climb(problem, differences_first ? differences_for(problem) : elements_for(problem), observer);
  if (!problem.domain.has_time() && (!best || best->error() >= 1)) {
    // Tiny cells can make a poorly conditioned problem singular.
    Scheme plain = elements_for(problem);
    plain.grading.at_sides = plain.grading.at_joints = 1;
    if (auto retried = climb(problem, plain, observer); retried && (!best || retried->error() < best->error()))
      best = std::move(retried);
  }
  const bool has_no_viscosity = differences_first && space_order(problem) == 1;
  if (!problem.domain.is_box() || (best && (best->error() < doubtful_error || has_no_viscosity))) return best;
  if (best && std::isinf(numerics::nodes_needed(problem, Grading()).in_space))
    return best;  // no grid can show that it sees all
  weigh_against(problem, best,
                climb(problem, differences_first ? elements_for(problem) : differences_for(problem), observer));
  return best;
}

/// By a method's own search, whose estimates are given a margin.
std::optional<ComputedReference> searched(const Problem& problem, const solvers::Method& method, double tolerance,
                                          const Observer& observer) {
  // It is no round number, so that the search is that of no run.
  constexpr double margin = 2.1;
  solvers::Task task{problem, solvers::Options(method.info().options, {{"tolerance", tolerance / margin}})};
  solvers::Monitor monitor(std::nullopt, {.progress = [&](double share) { observer.show(share, "reference"); },
                                          .cancelled = observer.wants_to_stop});
  solvers::Outcome outcome;
  try {
    method.complete(problem, task.options);
    method.require_support(problem, task.options);
    outcome = method.solve(task, monitor);
  } catch (const RunError&) {
    return std::nullopt;
  }
  ComputedReference reference{.solution = std::dynamic_pointer_cast<const numerics::NodalSolution>(outcome.solution),
                              .method = method.info().name,
                              .origin = fmt::format("{}, {}", method.info().name, outcome.resolution),
                              .accuracies = {},
                              .imbalance = outcome.imbalance};
  numerics::Search search(problem, tolerance);
  search.measure(outcome);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const double size = search.sizes()[unknown];
    reference.accuracies.push_back(
        {margin * outcome.estimates[unknown] * size, size, search.is_zero(unknown), search.leaves_out(unknown)});
  }
  return reference;
}

}  // namespace

std::optional<ComputedReference> compute_reference(const Problem& problem, std::optional<double> tolerance,
                                                   const Observer& observer) {
  const int dimension = problem.domain.space_dimension();
  if (dimension == 0) return searched(problem, *spectral::make_method(), tolerance.value_or(1e-11), observer);
  if (spectral::resolves_with_waves(problem)) {
    const double wanted = tolerance.value_or(std::array{5e-10, 5e-7, 1e-5}.at(dimension - 1));
    auto reference = searched(problem, *spectral::make_method(), wanted, observer);
    if (reference && reference->error() < std::max(wanted, doubtful_error)) return reference;
  }
  std::optional<ComputedReference> best = on_graded_grids(problem, observer);
  const auto error = [&] { return best ? best->error() : HUGE_VAL; };
  const bool is_steady = !problem.domain.has_time();
  // In space, the limits leave graded grids far behind one polynomial, if the solution is smooth.
  if (dimension == 3 && is_steady && error() > tolerance.value_or(1e-6) && error() < doubtful_error)
    weigh_against(problem, best, searched(problem, *spectral::make_method(), error() / 30, observer));

  // With time, a mesh that is the same throughout gains little on the graded grids. But where those show nothing, steps
  // that a wave chooses may still carry it.
  const bool shows_nothing = error() >= 1 && dimension == 1 && is_linear(problem);
  const bool falls_short = tolerance ? error() > *tolerance : is_steady ? error() > doubtful_error : shows_nothing;
  if (falls_short && fem::can_see_all_data(problem)) {
    const double wanted = tolerance.value_or(is_steady ? doubtful_error / 10 : 20 * doubtful_error);
    weigh_against(problem, best, searched(problem, *fem::make_method(), wanted, observer));
  }
  return best;
}

}  // namespace pdetrial::harness
