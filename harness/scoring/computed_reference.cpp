#include "harness/scoring/computed_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "harness/registry.hpp"
#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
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

/// The mean size of some data at the middles of a grid's cells.
Vector mean_sizes(const std::vector<problems::Expr>& data, const problems::Domain& domain, int cells) {
  std::vector<problems::Rule> lines;
  for (const problems::Axis& axis : domain.axes) {
    const double half = axis.length() / (2 * cells);
    lines.push_back(problems::uniform(cells, axis.lower + half, axis.upper - half));
  }
  const Matrix points = product(lines).points;
  return evaluate(data, points(rows_inside(domain, points), Eigen::placeholders::all)).cwiseAbs().colwise().mean();
}

/// Grids agree with each other about a source that falls between the nodes of all of them. This is the share of a
/// source or of initial data that `nodes` along each axis miss beside a million points; zero unless it is a tenth.
double missed_share(const Problem& problem, int nodes) {
  std::vector<problems::Expr> data;
  for (const problems::Expr& equation : problem.equations) data.push_back(without_unknowns(expand(equation)));
  for (const auto& [side, residual] : problem.conditions) {
    if (problem.domain.is_initial(side)) data.push_back(without_unknowns(residual));
  }
  const int many = problems::points_per_axis(1e6, problem.domain.dimension());
  if (many < 2 * nodes) return 0;
  const Eigen::ArrayXd seen = mean_sizes(data, problem.domain, nodes);
  const Eigen::ArrayXd whole = mean_sizes(data, problem.domain, many);
  const Eigen::ArrayXd missed = 1 - seen / whole;
  return (missed > 0.1).select(missed, 0).maxCoeff();
}

/// It always goes on to the finest grid, since coarse ones may agree only because all miss a thin feature.
std::optional<ComputedReference> climb(const Ladder& ladder, const Problem& problem, const problems::Rule& rule) {
  const solvers::Method& method = open_method(find_method(ladder.method));
  std::optional<ComputedReference> best;
  Matrix previous;
  double previous_difference = HUGE_VAL;
  bool at_rounding = false;
  const int finest = finest_grid(problem, ladder.density);
  for (int grid = 5; grid <= finest; grid = 2 * grid - 1) {
    const solvers::Task task{problem, complete_options(method, problem,
                                                       {{"grid", static_cast<double>(grid)},
                                                        {ladder.option, static_cast<double>(ladder.value)}})};
    solvers::Monitor monitor;
    solvers::Outcome outcome;
    try {
      method.require_support(problem, task.options);
      outcome = method.solve(task, monitor);
    } catch (const solvers::RunError&) {
      continue;  // a coarse grid may fail where a finer one does not
    }
    const Matrix values = outcome.solution->evaluate(rule.points, solvers::values_of(problem.unknown_count()));
    const Matrix coarser = std::exchange(previous, values);
    if (coarser.size() == 0) continue;
    const double difference = worst_difference(values, coarser, rule.weights);
    if (at_rounding && difference < std::clamp(1e3 * outcome.rounding.value_or(0), 1e-10, 1e-6)) continue;
    // Large differences may grow while a feature is first resolved. Small ones that do have reached rounding.
    if (best && !(difference < previous_difference) && difference < 1e-6) {
      best->error = std::max(best->error, difference);
      at_rounding = true;
      continue;
    }
    // The differences still to come are taken to shrink as the last one did, but by no more than a factor of 4.
    const double ratio =
        std::isinf(previous_difference) ? 0.5 : std::clamp(difference / previous_difference, 0.25, 0.9);
    best = {outcome.solution, std::max(difference * ratio / (1 - ratio), 1e-14),
            fmt::format("{}, {} {}, grid {}", ladder.method, ladder.option, ladder.value, grid)};
    at_rounding = difference < 1e-11;
    previous_difference = difference;
  }
  if (best) best->error = std::max(best->error, missed_share(problem, (finest - 1) * ladder.density));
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
