#include "solvers/spectral/spectral.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "solvers/numerics/classical_method.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/spectral/chebyshev.hpp"
#include "solvers/spectral/fourier.hpp"
#include "solvers/spectral/lines.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::Grid;
using problems::Problem;

constexpr int steps_per_cell = 8;

class Spectral final : public solvers::Method {
 public:
  [[nodiscard]] solvers::MethodInfo info() const override {
    auto options = numerics::classical_options();
    options.back().help = "steps in time, of fourth order; by default 8 for each cell, or as needed where FFTs apply";
    return {.name = "spectral",
            .summary = "FFTs and exponential steps on periodic boxes, and Chebyshev collocation on others",
            .classical = true,
            .options = options};
  }

  void complete(const Problem& problem, solvers::Options& options) const override {
    const int dimension = problem.domain.space_dimension();
    const bool has_resolution = options.has("grid") || options.has("time_steps");
    if (!has_resolution && resolves_with_waves(problem)) options.suggest("tolerance", 1e-6);
    if (options.has("tolerance")) return numerics::complete_classical(problem, options, 1);
    options.suggest("grid", std::array{49.0, 25.0, 13.0}.at(dimension - 1));
    const double unknowns = unknowns_on(options.number("grid"), problem);
    if (suits_waves(problem, options.number("grid")))
      return solvers::require_at_most(unknowns, 2e7, "degrees of freedom");
    if (problem.domain.has_time()) options.suggest("time_steps", steps_per_cell * (options.number("grid") - 1));
    solvers::require_at_most(unknowns, most_unknowns(problem), "degrees of freedom");
    numerics::complete_classical(problem, options, 1);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    if (!suits_waves(problem, options.find("grid"))) require_collocation(problem, options);
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    if (suits_waves(task.problem, task.options.find("grid"))) {
      try {
        return solve_by_waves(task, monitor);
      } catch (const RunError& error) {
        // Collocation's steps are implicit, so a stiff remainder does not shorten them.
        if (error.status() != Status::failed || !can_collocate(task.problem, task.options)) throw;
      }
    }
    if (const auto tolerance = task.options.find("tolerance")) return collocate_to(*tolerance, task.problem, monitor);
    numerics::Resolution resolution = numerics::resolution_in(task.options);
    if (task.problem.domain.has_time() && !resolution.time_steps)
      resolution.time_steps = steps_per_cell * (resolution.grid - 1);
    return collocate_stably(resolution, task.problem, monitor);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& /*problem*/,
                                                              const solvers::Json& saved) const override {
    return std::make_shared<numerics::NodalSolution>(Grid::load(saved.at("space"), load_line), saved);
  }
};

}  // namespace

std::unique_ptr<solvers::Method> make_method() { return numerics::as_classical_method(std::make_unique<Spectral>()); }

}  // namespace pdetrial::spectral
