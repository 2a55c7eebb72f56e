#include "fem/fem.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/integrals.hpp"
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

class FiniteElements final : public solvers::Method {
 public:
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
    const Problem& problem = task.problem;
    const int degree = task.options.whole("degree");
    const std::vector<int> degrees = degrees_of(problem, degree);
    Mesh mesh = make_mesh(problem, task.options.whole("grid"));
    const Faces faces = find_faces(mesh, problem.domain);
    const auto space =
        std::make_shared<FunctionSpace>(Geometry::fitted(std::move(mesh), faces, problem.domain, degree), degrees);
    numerics::Discretisation discretisation = discretise(derive_weak_form(problem, degrees), space, faces);
    discretisation.time_order = degree == 1 ? 2 : 4;
    discretisation.space_order = std::ranges::min(degrees) + 1;
    return numerics::solve_classical(task, std::move(discretisation), monitor);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(FunctionSpace::load(saved.at("space")), saved);
  }
};

}  // namespace

std::unique_ptr<solvers::Method> make_method() { return std::make_unique<FiniteElements>(); }

}  // namespace pdetrial::fem
