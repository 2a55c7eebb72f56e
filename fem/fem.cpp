#include "fem/fem.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/integrals.hpp"
#include "fem/two_membranes.hpp"
#include "problems/analysis.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

using problems::Problem;
using solvers::unsupported;

/// A pressure is one degree lower than the rest, which makes the stable Taylor-Hood pair.
std::vector<int> degrees_of(const Problem& problem, int degree) {
  std::vector<int> degrees(problem.unknown_count(), degree);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (numerics::is_multiplier(problem, unknown)) --degrees[unknown];
  }
  return degrees;
}

std::shared_ptr<const solvers::Solution> first_unknown_of(const numerics::NodalSolution& solution) {
  const auto& both = dynamic_cast<const FunctionSpace&>(solution.space());
  numerics::Levels levels = solution.levels();
  levels.values.conservativeResize(both.count(0), Eigen::NoChange);
  return std::make_shared<numerics::NodalSolution>(
      std::make_shared<FunctionSpace>(both.geometry(), std::vector{both.element(0).degree()}), std::move(levels));
}

class FiniteElements final : public solvers::Method {
 public:
  explicit FiniteElements(std::optional<numerics::Grading> grading) : grading_(grading) {}

  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.push_back(solvers::Option::whole("degree", {}, 1, 6,
                                             "of the elements; by default 2, 3 beside a pressure, 4 at fourth order"));
    return {.name = "fem",
            .summary = "Lagrange finite elements on any shape, implicit in time",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    const bool has_pressure = std::ranges::min(degrees_of(problem, 1)) == 0;
    options.suggest("degree", space_order(problem) > 2 ? 4.0 : has_pressure ? 3.0 : 2.0);
    numerics::complete_classical(problem, options, options.whole("degree"));
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    numerics::require_classical_support(problem);
    const std::vector<int> degrees = degrees_of(problem, options.whole("degree"));
    if (std::ranges::min(degrees) == 0)
      unsupported("a stable pair of elements for velocity and pressure needs degree 2 or more");
    derive_weak_form(problem, degrees);
    if (space_order(problem) > 2 && options.whole("degree") < 3)
      unsupported("a fourth-order equation needs degree 3 or more");
    if (options.whole("grid") < 4 && std::ranges::any_of(problem.domain.axes, &problems::Axis::periodic))
      unsupported("a periodic axis needs a grid of 4 or more");
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    const std::optional<Problem> pair = as_two_membranes(task.problem);
    if (!pair) return solve_as_stated(task, Pairing::by_highest_derivative, monitor);
    solvers::Outcome outcome = solve_as_stated({*pair, task.options}, Pairing::in_order, monitor);
    outcome.solution = first_unknown_of(dynamic_cast<const numerics::NodalSolution&>(*outcome.solution));
    return outcome;
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(FunctionSpace::load(saved.at("space")), saved);
  }

 private:
  [[nodiscard]] solvers::Outcome solve_as_stated(const solvers::Task& task, Pairing pairing,
                                                 solvers::Monitor& monitor) const {
    const Problem& problem = task.problem;
    const int degree = task.options.whole("degree");
    const std::vector<int> degrees = degrees_of(problem, degree);
    const numerics::Spacing spacing(problem, task.options.whole("grid"), grading_);
    std::vector<std::vector<double>> lines;
    for (int axis = 0; axis < problem.domain.space_dimension(); ++axis) lines.push_back(spacing.line(axis).positions);
    Mesh mesh = make_mesh(spacing);
    const Faces faces = find_faces(mesh, problem.domain);
    const auto space =
        std::make_shared<FunctionSpace>(Geometry::fitted(std::move(mesh), faces, problem.domain, degree), degrees);
    const numerics::ThinLoads loads(spacing, std::move(lines), degree);
    numerics::Discretisation discretisation =
        discretise(derive_weak_form(problem, degrees, &loads, pairing), space, faces, loads);
    discretisation.time_order = degree == 1 ? 2 : 4;
    discretisation.space_order = std::ranges::min(degrees) + 1;
    return numerics::solve_classical(task, std::move(discretisation), loads, monitor);
  }

  std::optional<numerics::Grading> grading_;
};

}  // namespace

std::unique_ptr<solvers::Method> make_method(std::optional<numerics::Grading> grading) {
  return std::make_unique<FiniteElements>(grading);
}

double count_triangles(const numerics::Spacing& spacing) {
  return static_cast<double>(make_mesh(spacing).cells.size());
}

}  // namespace pdetrial::fem
