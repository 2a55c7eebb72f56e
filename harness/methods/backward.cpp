#include "harness/methods/backward.hpp"

#include <nlohmann/json.hpp>

#include "problems/analysis.hpp"
#include "problems/time_direction.hpp"

namespace pdetrial::harness {
namespace {

using problems::Expr;
using problems::Problem;
using solvers::Solution;

class MirroredSolution final : public Solution {
 public:
  MirroredSolution(problems::Domain domain, const Solution& forward, std::shared_ptr<const void> owned)
      : domain_(std::move(domain)), forward_(forward), owned_(std::move(owned)) {}

  [[nodiscard]] Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const override {
    Matrix values = forward_.evaluate(forward_in_time(points, domain_), jets);
    for (Index j = 0; j < values.cols(); ++j) {
      if (problems::count_along(jets[j].derivative(), domain_.time_axis()) % 2 == 1) values.col(j) *= -1;
    }
    return values;
  }

  [[nodiscard]] std::vector<solvers::BuiltIn> built_in() const override {
    std::vector<solvers::BuiltIn> forms = forward_.built_in();
    for (solvers::BuiltIn& form : forms)
      form = {mirrored_in_time(form.lift, domain_), mirrored_in_time(form.multiplier, domain_)};
    return forms;
  }

  [[nodiscard]] int max_order() const override { return forward_.max_order(); }
  [[nodiscard]] int max_order_in_cells() const override { return forward_.max_order_in_cells(); }
  [[nodiscard]] solvers::Json save() const override { return forward_.save(); }

 private:
  problems::Domain domain_;
  const Solution& forward_;
  std::shared_ptr<const void> owned_;
};

class EitherWay final : public solvers::Method {
 public:
  explicit EitherWay(std::unique_ptr<solvers::Method> method) : method_(std::move(method)) {}

  [[nodiscard]] solvers::MethodInfo info() const override { return method_->info(); }

  void complete(const Problem& problem, solvers::Options& options) const override {
    method_->complete(forward_in_time(problem), options);
  }

  void require_support(const Problem& problem, const solvers::Options& options) const override {
    method_->require_support(forward_in_time(problem), options);
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    const problems::Domain& domain = task.problem.domain;
    if (!runs_backward(domain)) return method_->solve(task, monitor);
    const auto forward = std::make_shared<Forward>(forward_in_time(task.problem));
    solvers::Task mirrored{forward->problem, task.options, task.seed, task.given_lift, task.extra};
    for (Expr& lift : mirrored.given_lift) lift = mirrored_in_time(lift, domain);
    try {
      solvers::Outcome outcome = method_->solve(mirrored, monitor);
      forward->solution = outcome.solution;
      if (outcome.solution) outcome.solution = in_its_own_time(domain, *forward->solution, forward);
      return outcome;
    } catch (const RunError& error) {
      if (std::string_view(error.what()).find("t = ") == std::string_view::npos) throw;
      throw RunError(error.status(), error.what() + std::string(problems::note_on_mirrored_time));
    }
  }

  [[nodiscard]] std::shared_ptr<const Solution> load(const Problem& problem,
                                                     const solvers::Json& saved) const override {
    if (!runs_backward(problem.domain)) return method_->load(problem, saved);
    const auto forward = std::make_shared<Forward>(forward_in_time(problem));
    forward->solution = method_->load(forward->problem, saved);
    return in_its_own_time(problem.domain, *forward->solution, forward);
  }

 private:
  struct Forward {
    Problem problem;
    std::shared_ptr<const Solution> solution{};
  };

  std::unique_ptr<solvers::Method> method_;
};

}  // namespace

std::unique_ptr<solvers::Method> either_way_in_time(std::unique_ptr<solvers::Method> method) {
  return std::make_unique<EitherWay>(std::move(method));
}

std::shared_ptr<const Solution> in_its_own_time(const problems::Domain& domain, const Solution& forward,
                                                std::shared_ptr<const void> owned) {
  if (!runs_backward(domain)) return {std::move(owned), &forward};
  return std::make_shared<MirroredSolution>(domain, forward, std::move(owned));
}

}  // namespace pdetrial::harness
