#include "solvers/spectral/spectral.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/collocation.hpp"
#include "solvers/numerics/nodal_solution.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::Grid;
using numerics::Stencil;
using problems::Problem;
using std::numbers::pi;

constexpr int max_order = 4;

/// One polynomial, or trigonometric polynomial, through all the nodes, in barycentric form.
class GlobalLine final : public numerics::Line {
 public:
  GlobalLine(std::vector<double> positions, bool periodic) : Line(std::move(positions), periodic) {
    Matrix first = Matrix::NullaryExpr(nodes(), nodes(), [&](Index i, Index j) {
      return i == j ? 0 : weight(j) / weight(i) / distance(this->positions()[i], j);
    });
    first.diagonal() = -first.rowwise().sum();
    derivatives_[0] = Matrix::Identity(nodes(), nodes());
    for (int order = 1; order <= max_order; ++order) derivatives_[order] = first * derivatives_[order - 1];
  }

  /// A periodic line gets an odd number of nodes, for which the interpolant has no unmatched highest wave.
  static Grid::Lines::value_type along(const problems::Axis& axis, int count) {
    const int cells = axis.periodic ? (count - 1) / 2 * 2 + 1 : count - 1;
    std::vector<double> positions;
    for (int i = 0; i <= cells; ++i) {
      const double share = static_cast<double>(i) / cells;
      positions.push_back(
          std::lerp(axis.lower, axis.upper, axis.periodic ? share : std::pow(std::sin(pi * share / 2), 2)));
    }
    return std::make_shared<GlobalLine>(std::move(positions), axis.periodic);
  }

  static Grid::Lines::value_type load(const solvers::Json& saved) {
    return std::make_shared<GlobalLine>(saved.at("positions"), saved.at("periodic"));
  }

  [[nodiscard]] solvers::Json save() const override { return {{"positions", positions()}, {"periodic", periodic()}}; }

  [[nodiscard]] Stencil stencil(int place, int order, int /*accuracy*/, problems::Trace /*trace*/) const override {
    if (order == 0) return {.first = place / 2, .weights = {1}};
    const auto row = derivatives_.at(order).row(place / 2);
    return {.first = 0, .weights = {row.begin(), row.end()}};
  }

  void interpolate(double at, int order, Stencil& result) const override {
    Eigen::RowVectorXd values =
        Eigen::RowVectorXd::NullaryExpr(nodes(), [&](Index j) { return weight(j) / distance(at, j); });
    if (values.allFinite()) {
      values /= values.sum();
    } else {
      values = values.array().isInf().cast<double>();  // at a node
    }
    if (order > 0) values *= derivatives_.at(order);
    result.first = 0;
    result.weights.assign(values.begin(), values.end());
  }

 private:
  [[nodiscard]] double weight(Index node) const {
    return (node % 2 == 0 ? 1 : -1) * (!periodic() && (node == 0 || node == cells()) ? 0.5 : 1);
  }

  [[nodiscard]] double distance(double at, Index node) const {
    const double radius = (positions().back() - positions().front()) / pi;
    return periodic() ? radius * std::sin((at - positions()[node]) / radius) : at - positions()[node];
  }

  std::array<Matrix, max_order + 1> derivatives_;
};

/// Time steps land on a switch that depends on time alone.
bool switches_in_space(const problems::Expr& equation, const Problem& problem) {
  const std::vector time{problems::Expr::axis(problem.domain.time_axis())};
  return std::ranges::any_of(find_all({equation}, problems::Op::less), [&](const problems::Expr& test) {
    return test.has(problems::Op::jet) || find_all({test}, problems::Op::axis) != time;
  });
}

class Spectral final : public solvers::Method {
 public:
  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.back().help = "steps in time, of fourth order; by default 8 for each cell of the grid";
    return {.name = "spectral",
            .summary = "Chebyshev collocation on boxes (Fourier where periodic), implicit in time",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    const int dimension = problem.domain.space_dimension();
    options.suggest("grid", std::array{49.0, 25.0, 13.0}.at(dimension - 1));
    if (problem.domain.has_time()) options.suggest("time_steps", 8 * (options.number("grid") - 1));
    solvers::require_at_most(problem.unknown_count() * std::pow(options.number("grid"), dimension),
                             dimension == 1 ? 2e3 : 1.2e4, "unknowns of a dense system");
    numerics::complete_classical(problem, options, 1);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    numerics::require_collocation_support(problem);
    if (std::ranges::any_of(problem.equations, [&](const problems::Expr& e) { return switches_in_space(e, problem); }))
      solvers::unsupported("the equation is piecewise, which one polynomial cannot follow");
    if (options.whole("grid") <= space_order(problem))
      solvers::unsupported("the grid leaves no point for the equation");
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    const Problem& problem = task.problem;
    Grid::Lines lines;
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis)
      lines.push_back(GlobalLine::along(problem.domain.axes[axis], task.options.whole("grid")));
    const auto grid = std::make_shared<Grid>(std::move(lines), problem.unknown_count(), max_order);
    const numerics::Spacing spacing(problem, task.options.whole("grid"));
    const numerics::ThinLoads loads(spacing, positions_of(*grid), 1);
    numerics::Discretisation result = collocate_conditions(problem, grid, 0, loads);
    result.time_order = 4;
    for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
      add_at_nodes(expand(problem.equations[governing_equations(problem)[unknown]]), problems::Region::inside, 0,
                   equation_rows(*grid, result, unknown), loads, result);
    }
    return numerics::solve_classical(task, std::move(result), loads, monitor);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(Grid::load(saved.at("space"), GlobalLine::load), saved);
  }
};

}  // namespace

std::unique_ptr<solvers::Method> make_method() { return std::make_unique<Spectral>(); }

}  // namespace pdetrial::spectral
