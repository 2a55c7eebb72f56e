// A method with an architecture of its own, which the torch engine differentiates. This one has skip connections.
#include <torch/nn/modules/linear.h>

#include "solvers/neural/engine/torch_module.hpp"
#include "solvers/neural/methods/recipes.hpp"
#include "solvers/plugin.hpp"

using namespace pdetrial::neural;

namespace {

class SkipNetwork final : public Module {
 public:
  explicit SkipNetwork(const Network& network) : activation_(network.activation) {
    for (int layer = 0; layer <= network.layers; ++layer) {
      const torch::nn::Linear linear(network.fan_in(layer), network.fan_out(layer));
      layers_.emplace_back(register_module("layer" + std::to_string(layer), linear));
    }
  }

  torch::Tensor forward(const torch::Tensor& inputs) override {
    torch::Tensor state = activate(layers_.front()(inputs), activation_);
    for (std::size_t i = 1; i + 1 < layers_.size(); ++i) state = state + activate(layers_[i](state), activation_);
    return layers_.back()(state);
  }

 private:
  Activation activation_;
  std::vector<torch::nn::Linear> layers_;
};

}  // namespace

PDETRIAL_PLUGIN(methods) {
  Recipe recipe = pinn();
  recipe.name = "skips";
  recipe.summary = "pinn with skip connections";
  recipe.defaults["lbfgs_steps"] = 300.0;
  recipe.module = [](const Network& network) { return std::make_shared<SkipNetwork>(network); };
  methods.push_back(make_method(recipe));
}
