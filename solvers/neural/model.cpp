#include "solvers/neural/model.hpp"

namespace pdetrial::neural {

using solvers::Options;

Network network_of(const Problem& problem, const Options& options) {
  return {problem.domain.axes, options.whole("layers"), options.whole("width"), problem.unknown_count(),
          activation_named(options.word("activation"))};
}

Model::Model(const Recipe& recipe, const solvers::Task& task, const problems::Scales& scales, Random& random)
    : recipe_(recipe),
      network_(network_of(task.problem, task.options)),
      trial_(make_trial(task.problem, scales, recipe.conditions, task.given_lift)) {
  const Options& options = task.options;
  ModuleFactory module;
  if (recipe.module) {
    draw_ = draw_module(recipe.module, network_, random.bits());
    module = with_draw(recipe.module, draw_);
  }
  const Precision precision = options.is("precision", "float32") ? Precision::float32 : Precision::float64;
  engine_ = options.is("engine", "fused") ? make_fused_engine(network_, precision)
                                          : make_torch_engine(network_, precision, options.word("device"), module);
  if (module) {
    weights_ = initial_weights_of(module, network_);
  } else {
    weights_ =
        recipe.initial_weights ? recipe.initial_weights(network_, options, random) : glorot_weights(network_, random);
  }
  weights_.conservativeResizeLike(Vector::Zero(weights_.size() + trial_.scalars));
}

}  // namespace pdetrial::neural
