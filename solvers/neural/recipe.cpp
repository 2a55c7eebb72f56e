#include "solvers/neural/recipe.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/neural/model.hpp"
#include "solvers/neural/training.hpp"

namespace pdetrial::neural {
namespace {

using solvers::Option;
using solvers::Options;

std::vector<Option> shared_options() {
  Option batch = Option::whole("batch", {}, 1, 1e8,
                               "interior points in a step; by default 128 for adam and sgd, and otherwise all");
  batch.words = {"all"};
  return {solvers::grid_option(),
          Option::whole("layers", 3.0, 1, 64, "hidden layers"),
          Option::whole("width", 32.0, 1, 8192, "units in each hidden layer"),
          Option::word("activation", activation_names, "of the hidden units"),
          Option::word("optimizer", {"adam", "sgd", "lbfgs", "gauss-newton"},
                       "lbfgs and gauss-newton keep one set of points"),
          Option::whole("steps", {}, 1, 1e9, "of the optimiser; unlimited if only max_seconds is given"),
          Option::whole("epochs", {}, 1, 1e9, "passes over the interior points, in place of steps"),
          Option::whole("lbfgs_steps", 0.0, 0, 1e9, "steps of L-BFGS after those of the optimiser"),
          batch,
          Option::positive("learning_rate", {}, "the peak rate of adam or sgd, between a warm-up and a cosine decay"),
          Option::positive("penalty", 10.0, "the weight of each condition that is not built in, beside the equation"),
          Option::whole("points", {}, 1, 1e7, "interior points; by default those of the grid"),
          Option::whole("boundary_points", {}, 1, 1e7, "points on all sides together; by default those of the grid"),
          Option::whole("initial_points", {}, 1, 1e7, "points at the initial time; by default those of the grid"),
          {.name = "precision",
           .help = "of the network; by default float32 for adam and sgd alone",
           .words = {"float32", "float64"}},
          Option::word("engine", {"fused", "torch"}, "Taylor-mode vector kernels, or LibTorch autograd"),
          Option::word("device", {"cpu", "cuda"}, "cuda needs the torch engine")};
}

void complete_points(const Domain& domain, Options& options) {
  constexpr std::array grid_by_axes{200.0, 32.0, 14.0, 8.0};
  options.suggest("grid", grid_by_axes.at(domain.dimension() - 1));
  const double on_a_side = std::pow(options.number("grid"), domain.dimension() - 1);
  options.suggest("points", on_a_side * options.number("grid"));
  if (domain.space_dimension() > 0) options.suggest("boundary_points", 2 * domain.space_dimension() * on_a_side);
  if (domain.has_time()) options.suggest("initial_points", on_a_side);
  solvers::require_at_most(options.number("points"), 1e7, "training points");
}

double default_steps(const Recipe& recipe, const Options& options) {
  const auto own = recipe.defaults.find("optimizer");
  if (recipe.steps &&
      (recipe.optimiser ||
       options.is("optimizer", own == recipe.defaults.end() ? "adam" : solvers::to_string(own->second))))
    return *recipe.steps;
  if (options.is("optimizer", "adam") || options.is("optimizer", "sgd")) return 10000;
  return options.is("optimizer", "lbfgs") ? 3000 : 300;
}

void complete_training(const Recipe& recipe, Options& options) {
  const bool mini_batches = options.is("optimizer", "adam") || options.is("optimizer", "sgd");
  if (options.has("steps") && options.has("epochs")) throw InputError("give steps or epochs, not both");
  if (options.has("optimizer") && !mini_batches) {
    if (options.has("batch") && !options.is("batch", "all"))
      throw InputError("{} needs batch = all", options.word("optimizer"));
    if (options.has("learning_rate")) throw InputError("{} has no learning_rate", options.word("optimizer"));
  }
  if (!options.has("epochs") && !options.has("max_seconds")) options.suggest("steps", default_steps(recipe, options));
  options.suggest("batch", mini_batches ? solvers::Value(128.0) : "all");
  options.suggest("precision", mini_batches && options.number("lbfgs_steps") == 0 ? "float32" : "float64");
  if (mini_batches) options.suggest("learning_rate", options.is("optimizer", "adam") ? 5e-3 : 1e-4);
}

class NeuralMethod final : public solvers::Method {
 public:
  explicit NeuralMethod(Recipe recipe) : recipe_(std::move(recipe)) {
    if (recipe_.module) recipe_.defaults["engine"] = "torch";
  }

  [[nodiscard]] solvers::MethodInfo info() const override {
    std::vector<Option> options = shared_options();
    if (recipe_.optimiser) std::erase_if(options, [](const Option& option) { return option.name == "optimizer"; });
    options.insert(options.end(), recipe_.options.begin(), recipe_.options.end());
    for (Option& option : options) {
      if (const auto own = recipe_.defaults.find(option.name); own != recipe_.defaults.end())
        option.fallback = own->second;
    }
    return {.name = recipe_.name, .summary = recipe_.summary, .seeded = true, .options = options};
  }

  void complete(const Problem& problem, Options& options) const override {
    if (recipe_.complete) recipe_.complete(problem, options);
    complete_points(problem.domain, options);
    complete_training(recipe_, options);
    if (recipe_.module && options.is("engine", "fused"))
      throw InputError("{} has an architecture of its own, which needs engine = torch", recipe_.name);
    if (options.is("device", "cuda") && options.is("engine", "fused"))
      throw InputError("device = cuda needs engine = torch");
    if (options.is("device", "cuda") && !has_cuda())
      throw InputError("device = cuda, but this LibTorch finds no CUDA device");
    const auto weights = static_cast<double>(network_of(problem, options).size());
    solvers::require_at_most(weights, 5e7, "weights");
    if (options.is("optimizer", "gauss-newton") || recipe_.optimiser) {
      solvers::require_at_most(weights * options.number("points") * problem.unknown_count(), 1e9,
                               "entries in the Jacobian");
    }
  }

  void require_support(const Problem& problem, const Options& options) const override {
    if (std::ranges::any_of(problem.equations, problems::differentiates_a_jump)) {
      solvers::unsupported(
          "a coefficient jumps inside a derivative; the strong form would lose the kink that this makes");
    }
    if (recipe_.require_support) recipe_.require_support(problem, options);
  }

  [[nodiscard]] solvers::Outcome solve(const solvers::Task& task, solvers::Monitor& monitor) const override {
    return train(recipe_, task, monitor);
  }

  [[nodiscard]] std::shared_ptr<const solvers::Solution> load(const Problem& problem,
                                                              const solvers::Json& saved) const override {
    return NetworkSolution::load(problem.domain, saved, recipe_.module);
  }

 private:
  Recipe recipe_;
};

}  // namespace

std::unique_ptr<solvers::Method> make_method(Recipe recipe) {
  return std::make_unique<NeuralMethod>(std::move(recipe));
}

}  // namespace pdetrial::neural
