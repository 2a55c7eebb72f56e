#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/_fused_sgd.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>
#include <numbers>

#include "solvers/neural/optimisers/optimiser.hpp"

namespace pdetrial::neural {
namespace {

/// LibTorch's fused updates, on views of the flat weights and gradient.
class FirstOrder final : public Optimiser {
 public:
  FirstOrder(bool adam, double learning_rate) : adam_(adam), learning_rate_(learning_rate) {
    hold_torch_to_our_threads();
  }

  Step step(Objective& objective, Vector& weights, double progress) override {
    const double loss = objective.value_and_gradient(weights, gradient_);
    if (!mean_.defined()) {
      gradient_view_ = at::from_blob(gradient_.data(), {gradient_.size()}, at::kDouble);
      mean_ = at::zeros_like(gradient_view_);
      square_ = at::zeros_like(gradient_view_);
      count_ = at::zeros({}, at::kFloat);
    }
    const at::Tensor weights_view = at::from_blob(weights.data(), {weights.size()}, at::kDouble);
    const double rate = learning_rate_ * schedule(progress);
    ++*count_.data_ptr<float>();
    if (adam_) {
      at::_fused_adam_(weights_view, gradient_view_, mean_, square_, {}, count_, rate, /*beta1=*/0.9, /*beta2=*/0.99,
                       /*weight_decay=*/0, /*eps=*/1e-10, /*amsgrad=*/false, /*maximize=*/false);
    } else {
      at::_fused_sgd_(weights_view, gradient_view_, mean_, /*weight_decay=*/0, /*momentum=*/0.9, rate, /*dampening=*/0,
                      /*nesterov=*/false, /*maximize=*/false, /*is_first_step=*/false);
    }
    return {loss};
  }

 private:
  bool adam_;
  double learning_rate_;
  Vector gradient_;
  at::Tensor gradient_view_;
  at::Tensor mean_;
  at::Tensor square_;
  at::Tensor count_;
};

}  // namespace

double schedule(double progress) {
  constexpr double warm_up = 0.02;
  if (progress < warm_up) return progress / warm_up;
  return (1 + std::cos(std::numbers::pi * (progress - warm_up) / (1 - warm_up))) / 2;
}

std::unique_ptr<Optimiser> make_adam(double learning_rate) { return std::make_unique<FirstOrder>(true, learning_rate); }
std::unique_ptr<Optimiser> make_sgd(double learning_rate) { return std::make_unique<FirstOrder>(false, learning_rate); }

}  // namespace pdetrial::neural
