#include "fem/fem.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/adaptivity.hpp"
#include "fem/function_space.hpp"
#include "fem/two_membranes.hpp"
#include "problems/analysis.hpp"
#include "solvers/numerics/classical_method.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {
namespace {

using problems::Problem;
using solvers::unsupported;

int default_degree(const Problem& problem, bool has_tolerance) {
  if (!has_tolerance) return lowest_degree(problem) + 1;
  const int dimension = problem.domain.space_dimension();
  return dimension == 3 ? 4 : dimension == 2 && space_order(problem) <= 2 ? 5 : 6;
}

class FiniteElements final : public solvers::Method {
 public:
  explicit FiniteElements(std::optional<numerics::Grading> grading) : grading_(grading) {}

  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.push_back(solvers::Option::whole(
        "degree", {}, 1, 6,
        "of the elements; by default 2, 3 beside a pressure, 4 above second order, and 4 to 6 with a tolerance"));
    return {.name = "fem",
            .summary = "Lagrange finite elements on any shape, implicit in time",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    options.suggest("degree", static_cast<double>(default_degree(problem, options.has("tolerance"))));
    numerics::complete_classical(problem, options, options.whole("degree"));
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    numerics::require_classical_support(problem);
    const std::vector<int> degrees = degrees_of(problem, options.whole("degree"));
    if (std::ranges::min(degrees) == 0)
      unsupported("a stable pair of elements for velocity and pressure needs degree 2 or more");
    derive_weak_form(problem, degrees);
    if (space_order(problem) > 2 && options.whole("degree") < 3)
      unsupported("an equation of third or fourth order needs degree 3 or more");
    if (options.find("grid").value_or(4) < 4 && std::ranges::any_of(problem.domain.axes, &problems::Axis::periodic))
      unsupported("a periodic axis needs a grid of 4 or more");
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    const std::optional<Problem> pair = as_two_membranes(task.problem);
    if (!pair) return solve_as_stated(task, Pairing::by_highest_derivative, monitor);
    return numerics::with_first_unknowns(solve_as_stated({*pair, task.options}, Pairing::in_order, monitor), 1);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(FunctionSpace::load(saved.at("space")), saved);
  }

 private:
  [[nodiscard]] solvers::Outcome solve_as_stated(const solvers::Task& task, Pairing pairing,
                                                 solvers::Monitor& monitor) const {
    const Formulation formulation{task.problem, pairing};
    const int degree = task.options.whole("degree");
    if (const auto tolerance = task.options.find("tolerance"))
      return solve_adaptively(formulation, degree, *tolerance, monitor);
    const auto solve_at = [&](const numerics::Resolution& resolution) {
      const numerics::Spacing spacing(task.problem, resolution.grid, grading_);
      return solve_on(layout_for(spacing), formulation, degree, resolution, monitor);
    };
    const numerics::Resolution resolution = numerics::resolution_in(task.options);
    return grading_ ? solve_at(resolution)
                    : numerics::solve_from_coarser_grids(task.problem, resolution, degree, solve_at);
  }

  std::optional<numerics::Grading> grading_;
};

}  // namespace

std::unique_ptr<solvers::Method> make_method(std::optional<numerics::Grading> grading) {
  return numerics::as_classical_method(std::make_unique<FiniteElements>(grading));
}

double count_triangles(const numerics::Spacing& spacing) {
  return static_cast<double>(make_mesh(spacing).cells.size());
}

}  // namespace pdetrial::fem
