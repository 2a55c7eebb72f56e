#include "fem/adaptivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "fem/bisection.hpp"
#include "fem/indicators.hpp"
#include "solvers/numerics/finest_scales.hpp"

namespace pdetrial::fem {
namespace {

using numerics::nodal_solution_of;
using numerics::Search;
using solvers::Outcome;

constexpr int most_rounds = 60;
constexpr int most_failures = 4;
/// One round asks the indicators to fall by at most this factor, since their order is only a guess.
constexpr double largest_gain = 20;

/// Lines with as many vertices between each two, about twice as fine as the mesh.
std::vector<std::vector<double>> lines_following(const Mesh& mesh,
                                                 const std::vector<std::vector<double>>& first_lines) {
  std::vector<std::vector<double>> lines = first_lines;
  const auto count = static_cast<double>(mesh.vertices.rows());
  const auto stride = static_cast<Index>(std::ceil(std::pow(count, 1 - 1.0 / mesh.dimension()) / 2));
  for (Index axis = 0; std::vector<double>& line : lines) {
    Vector sorted = mesh.vertices.col(axis++);
    std::ranges::sort(sorted);
    for (Index i = 0; i < sorted.size(); i += stride) line.push_back(sorted[i]);
    std::ranges::sort(line);
    const double rounding = 1e-13 * (line.back() - line.front());
    line.erase(std::ranges::unique(line, [&](double a, double b) { return b - a < rounding; }).begin(), line.end());
  }
  return lines;
}

int pieces_for(const problems::Domain& domain) { return domain.space_dimension() == 1 || !domain.is_box() ? 8 : 4; }

/// Along an axis. That leaves room to refine.
double most_first_nodes(const problems::Problem& problem) {
  return std::pow(numerics::most_unknowns(problem.domain) / problem.unknown_count(),
                  1.0 / problem.domain.space_dimension()) /
         3;
}

class Adaptation {
 public:
  Adaptation(const Formulation& formulation, int degree, Search& search, const numerics::Spacing& spacing,
             solvers::Monitor& monitor)
      : formulation_(formulation),
        problem_(formulation.problem),
        degree_(degree),
        search_(search),
        monitor_(monitor),
        layout_(layout_for(spacing)),
        first_lines_(layout_.lines) {}

  Outcome run() {
    for (int round = 0, failures = 0; round < most_rounds; ++round) {
      const std::optional<Outcome> outcome = solve(degree_, 1);
      if (!outcome) {
        if (++failures == most_failures || cells() > most_cells_ / 8)
          return search_.conclude(Search::Obstacle::failure);
        refine(std::vector(layout_.mesh.cells.size(), layout_.mesh.dimension()));
        continue;
      }
      start_ = outcome->solution;
      most_cells_ = cells() * numerics::most_unknowns(problem_.domain) / static_cast<double>(outcome->unknowns);
      const bool is_last = cells() > 0.7 * most_cells_ || round + 1 == most_rounds;
      Indicators indicators(nodal_solution_of(*outcome), problem_, search_);
      const bool is_promising = error_per_indicator_ * indicators.total() < 2 * search_.tolerance();
      if (is_promising || is_last || indicators.total() < checked_total_ / 100) {
        const double estimate = check(*outcome, indicators);
        if (search_.is_done()) break;
        if (shows_rounding(estimate, indicators)) return search_.conclude(Search::Obstacle::rounding);
        checked_total_ = std::isfinite(estimate) ? indicators.total() : HUGE_VAL;
        checked_estimate_ = estimate;
        checked_cells_ = cells();
        error_per_indicator_ = estimate / indicators.total();
        // The steps' errors may have grown, and be part of what is missing.
        step_tolerance_ = std::max({step_tolerance_ / 2, 1e-3 * search_.tolerance(), 1e-14});
      }
      if (is_last || !refine_by(indicators)) break;
    }
    return search_.conclude();
  }

 private:
  [[nodiscard]] double cells() const { return static_cast<double>(layout_.mesh.cells.size()); }

  std::optional<Outcome> solve(int degree, double looseness) {
    const numerics::Resolution resolution{
        .grid = 1 + static_cast<int>(std::pow(cells(), 1.0 / layout_.mesh.dimension())),
        .control = {looseness * step_tolerance_, search_.sizes()},
        .start = start_};
    return search_.attempt([&] {
      return numerics::described(solve_on(layout_, formulation_, degree, resolution, monitor_),
                                 fmt::format("{} cells", cells()));
    });
  }

  /// Offers the solution with its estimates, and returns the worst. That measures the unknowns' sizes anew, and so the
  /// indicators too.
  double check(const Outcome& outcome, Indicators& indicators) {
    const bool has_lower = degree_ > lowest_degree(problem_);
    // It takes other steps too, so that their error shows.
    const std::optional<Outcome> other = has_lower ? solve(degree_ - 1, 4) : solve(degree_ + 1, 0.25);
    Vector estimates = Vector::Constant(problem_.unknown_count(), HUGE_VAL);
    if (other) {
      const Vector gaps = search_.gap(*other, outcome);
      indicators = Indicators(nodal_solution_of(outcome), problem_, search_);
      for (int k = 0; k < gaps.size(); ++k) {
        estimates[k] = has_lower ? indicators.error_from(k, gaps[k]) : 2 * gaps[k];
        if (!outcome.estimates.empty()) estimates[k] += outcome.estimates[k];
      }
    }
    search_.offer(outcome, estimates);
    return estimates.maxCoeff();
  }

  /// Whether a small estimate has stopped following the indicators.
  [[nodiscard]] bool shows_rounding(double estimate, const Indicators& indicators) const {
    constexpr double largest_rounding = 1e-7;
    return indicators.total() == 0 || estimate < 1e-14 ||
           (checked_estimate_ < largest_rounding && estimate > 0.9 * checked_estimate_ &&
            cells() > 1.3 * checked_cells_);
  }

  bool refine_by(const Indicators& indicators) {
    const double total = indicators.total();
    const double wanted = 0.6 * search_.tolerance() / error_per_indicator_;
    const double goal = std::clamp(std::isfinite(wanted) ? wanted : 0, total / largest_gain, total / 1.5);
    const std::vector<int> cuts = indicators.cuts_for(goal, 0.85 * most_cells_);
    if (std::ranges::max(cuts) == 0) return false;
    refine(cuts);
    return true;
  }

  void refine(const std::vector<int>& cuts) {
    layout_.mesh = bisected(layout_.mesh, cuts, problem_.domain, first_lines_);
    layout_.lines = lines_following(layout_.mesh, first_lines_);
  }

  const Formulation& formulation_;
  const problems::Problem& problem_;
  int degree_;
  Search& search_;
  solvers::Monitor& monitor_;
  Layout layout_;
  std::vector<std::vector<double>> first_lines_;
  double most_cells_ = HUGE_VAL;
  double step_tolerance_ = std::clamp(search_.tolerance() / 20, 1e-14, 1e-4);
  std::shared_ptr<const solvers::Solution> start_;

  /// From the last round that had a second solve.
  double checked_cells_ = 0;
  double checked_total_ = HUGE_VAL;
  double checked_estimate_ = HUGE_VAL;
  double error_per_indicator_ = HUGE_VAL;
};

}  // namespace

Outcome solve_adaptively(const Formulation& formulation, int degree, double tolerance, solvers::Monitor& monitor) {
  const problems::Problem& problem = formulation.problem;
  const int pieces = pieces_for(problem.domain);
  Search search(problem, tolerance);
  const auto [grading, needed_nodes] = numerics::first_grid_for(problem, pieces, most_first_nodes(problem));
  if (needed_nodes > most_first_nodes(problem)) search.distrust();
  const double needed_cells = std::ceil(std::min(needed_nodes, most_first_nodes(problem)) / degree);
  const int cells = std::max(pieces, static_cast<int>(std::bit_ceil(static_cast<unsigned>(needed_cells))));
  const numerics::Spacing spacing(problem, cells + 1, grading);
  return Adaptation(formulation, degree, search, spacing, monitor).run();
}

bool can_see_all_data(const problems::Problem& problem) {
  const double most_nodes = most_first_nodes(problem);
  return numerics::first_grid_for(problem, pieces_for(problem.domain), most_nodes).needed_nodes <= most_nodes;
}

}  // namespace pdetrial::fem
