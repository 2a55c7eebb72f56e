#include "solvers/numerics/classical_method.hpp"

#include "solvers/numerics/classical.hpp"
#include "solvers/numerics/latent_heat.hpp"
#include "solvers/numerics/mixed_form.hpp"
#include "solvers/numerics/ordinary.hpp"

namespace pdetrial::numerics {
namespace {

using solvers::Problem;

bool is_ordinary(const Problem& problem) { return problem.domain.space_dimension() == 0; }

/// The form that is discretised.
Problem restated(const Problem& problem) { return with_latent_heats(with_fluxes_substituted(problem)); }

class ClassicalMethod final : public solvers::Method {
 public:
  explicit ClassicalMethod(std::unique_ptr<solvers::Method> in_space) : in_space_(std::move(in_space)) {}

  [[nodiscard]] solvers::MethodInfo info() const override { return in_space_->info(); }

  void complete(const Problem& problem, solvers::Options& options) const override {
    if (options.has("tolerance")) {
      if (options.has("grid") || options.has("time_steps"))
        throw InputError("tolerance takes the place of grid and time_steps; give one or the other");
      if (options.number("tolerance") >= 1) throw InputError("tolerance is a relative error, so it must be below 1");
    }
    if (is_ordinary(problem)) return complete_ordinary(options);
    in_space_->complete(restated(problem), options);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    if (is_ordinary(problem)) return require_classical_support(problem);
    in_space_->require_support(restated(problem), options);
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    if (is_ordinary(task.problem)) return solve_ordinary(task, monitor);
    const Problem problem = restated(task.problem);
    return with_first_unknowns(in_space_->solve({problem, task.options}, monitor), task.problem.unknown_count());
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& problem,
                                                              const solvers::Json& saved) const override {
    return is_ordinary(problem) ? load_ordinary(saved) : in_space_->load(problem, saved);
  }

 private:
  std::unique_ptr<solvers::Method> in_space_;
};

}  // namespace

std::unique_ptr<solvers::Method> as_classical_method(std::unique_ptr<solvers::Method> in_space) {
  return std::make_unique<ClassicalMethod>(std::move(in_space));
}

}  // namespace pdetrial::numerics
