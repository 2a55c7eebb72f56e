#include <cmath>

#include "solvers/neural/engine/torch_module.hpp"
#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {
namespace {

using torch::Tensor;

/// Sirignano and Spiliopoulos's network: a plain first layer, then layers with four gates that each see the inputs.
class GatedNetwork final : public Module {
 public:
  explicit GatedNetwork(const Network& network)
      : activation_(network.activation), first_(affine(network.inputs(), network.width)) {
    const int both = network.inputs() + network.width;
    for (int layer = 1; layer < network.layers; ++layer)
      layers_.push_back({affine(both, network.width, 3), affine(both, network.width)});
    last_ = affine(network.width, network.outputs);
  }

  Tensor forward(const Tensor& inputs) override {
    Tensor state = activate(first_(inputs), activation_);
    for (const auto& [gates, candidate] : layers_) {
      const auto zgr = activate(gates(torch::cat({inputs, state}, 1)), activation_).chunk(3, 1);
      const Tensor h = activate(candidate(torch::cat({inputs, state * zgr[2]}, 1)), activation_);
      state = (1 - zgr[1]) * h + zgr[0] * state;
    }
    return last_(state);
  }

 private:
  struct Affine {
    Tensor weight;
    Tensor bias;
    Tensor operator()(const Tensor& values) const { return torch::addmm(bias, values, weight); }
  };

  /// `copies` layers side by side, each with Glorot's weights.
  Affine affine(std::int64_t inputs, std::int64_t outputs, std::int64_t copies = 1) {
    const double bound = std::sqrt(6.0 / static_cast<double>(inputs + outputs));
    const std::string number = std::to_string(parameters().size());
    return {register_parameter("weight" + number, torch::empty({inputs, copies * outputs}).uniform_(-bound, bound)),
            register_parameter("bias" + number, torch::zeros({copies * outputs}))};
  }

  Activation activation_;
  Affine first_;
  std::vector<std::array<Affine, 2>> layers_;
  Affine last_;
};

}  // namespace

Recipe dgm() {
  return {.name = "dgm",
          .summary = "The deep Galerkin method: a gated network, penalties, fresh random points",
          .defaults = {{"layers", 2.0}, {"width", 24.0}},
          .steps = 1500,
          .fresh_points = true,
          .module = [](const Network& network) { return std::make_shared<GatedNetwork>(network); }};
}

}  // namespace pdetrial::neural
