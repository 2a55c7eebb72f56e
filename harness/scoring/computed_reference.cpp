#include "harness/scoring/computed_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/registry.hpp"
#include "problems/analysis.hpp"
#include "problems/error.hpp"
#include "results/disk.hpp"

namespace pdetrial::harness {
namespace {

using problems::Problem;

struct Ladder {
  std::string method;
  std::string option;
  int value;
  /// Nodes along each axis of a cell.
  int density;
};

/// The finest grid is set by size, never by the clock, so that every machine computes the same reference.
int finest_grid(const Problem& problem, int density) {
  const int dimension = problem.domain.space_dimension();
  const double most_nodes = std::array{4e3, 7e4, 4e4}.at(dimension - 1);
  const auto fits = [&](int cells) {
    const double nodes = problem.unknown_count() * std::pow(cells * density, dimension);
    return nodes <= most_nodes && (!problem.domain.has_time() || nodes * cells <= 1e6);
  };
  int cells = 8;
  while (fits(2 * cells)) cells *= 2;
  return cells + 1;
}

double worst_difference(const Matrix& fine, const Matrix& coarse, const Vector& weights) {
  const Eigen::ArrayXd differences = (fine - coarse).array().square().matrix().transpose() * weights;
  const Eigen::ArrayXd sizes = fine.array().square().matrix().transpose() * weights;
  return std::sqrt((sizes > 1e-24 * sizes.maxCoeff()).select(differences / sizes, 0).maxCoeff());
}

std::optional<ComputedReference> climb(const Ladder& ladder, const Problem& problem, const problems::Rule& rule) {
  const solvers::Method& method = open_method(find_method(ladder.method));
  std::optional<ComputedReference> best;
  Matrix previous;
  double previous_difference = HUGE_VAL;
  for (int grid = 5; grid <= finest_grid(problem, ladder.density); grid = 2 * grid - 1) {
    const solvers::Task task{problem, complete_options(method, problem,
                                                       {{"grid", static_cast<double>(grid)},
                                                        {ladder.option, static_cast<double>(ladder.value)}})};
    solvers::Monitor monitor;
    std::shared_ptr<const solvers::Solution> solution;
    try {
      method.require_support(problem, task.options);
      solution = method.solve(task, monitor).solution;
    } catch (const solvers::RunError&) {
      continue;  // a coarse grid may fail where a finer one does not
    }
    const Matrix values = solution->evaluate(rule.points, solvers::values_of(problem.unknown_count()));
    if (previous.size() > 0) {
      const double difference = worst_difference(values, previous, rule.weights);
      // Large differences may grow while a feature is first resolved. Small ones that do have reached rounding.
      if (best && !(difference < previous_difference) && difference < 1e-6) {
        best->error = std::max(best->error, difference);
        break;
      }
      // The differences still to come are taken to shrink as the last one did, but by no more than a factor of 4.
      const double ratio =
          std::isinf(previous_difference) ? 0.5 : std::clamp(difference / previous_difference, 0.25, 0.9);
      best = {solution, std::max(difference * ratio / (1 - ratio), 1e-14),
              fmt::format("{}, {} {}, grid {}", ladder.method, ladder.option, ladder.value, grid)};
      if (difference < 1e-11) break;
      previous_difference = difference;
    }
    previous = values;
  }
  return best;
}

}  // namespace

std::optional<ComputedReference> compute_reference(const problems::Case& subject, const problems::Rule& rule) {
  const Problem& problem = subject.problem;
  const fs::path file = cache_folder() / "references" /
                        (digest(subject.hash() + fingerprint("shared") + fingerprint("fem") + fingerprint("fdm") +
                                fingerprint("scorer")) +
                         ".cbor");
  if (const auto cached = results::read_packed(file)) {
    const solvers::Method& method = open_method(find_method(cached->at("method")));
    return {{method.load(problem, cached->at("solution")), cached->at("error"), cached->at("origin")}};
  }

  fmt::print(stderr, "{} has no exact solution; computing a reference\n", subject.name);
  const int degree = space_order(problem) > 2 ? 4 : problem.domain.space_dimension() == 3 ? 2 : 3;
  for (const Ladder& ladder :
       {Ladder{"fem", "degree", degree, degree}, Ladder{"fdm", "order", 4, 1}, Ladder{"fdm", "order", 2, 1}}) {
    auto reference = climb(ladder, problem, rule);
    if (!reference) continue;
    try {
      results::write_packed(file, {{"method", ladder.method},
                                   {"solution", reference->solution->save()},
                                   {"error", reference->error},
                                   {"origin", reference->origin}});
    } catch (const std::system_error& error) {
      fmt::print(stderr, "the reference is not cached: {}\n", error.what());
    }
    return reference;
  }
  return std::nullopt;
}

}  // namespace pdetrial::harness
