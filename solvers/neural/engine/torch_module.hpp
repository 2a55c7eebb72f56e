#pragma once

#include <torch/nn/module.h>

#include "solvers/neural/engine/engine.hpp"

namespace pdetrial::neural {

/// Any architecture, for the `torch` engine. Its registered parameters are trained, unless they need no gradient. Those
/// and its buffers are drawn once for each run, and stored with the solution.
class Module : public torch::nn::Module {
 public:
  /// From a row of `Network::inputs` for each point to a row of `Network::outputs`. Rows must not affect each other.
  virtual torch::Tensor forward(const torch::Tensor& inputs) = 0;
};

torch::Tensor activate(const torch::Tensor& sums, Activation activation);

}  // namespace pdetrial::neural
