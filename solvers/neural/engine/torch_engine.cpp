#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <omp.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/cuda.h>
#include <torch/utils.h>

#include <map>
#include <mutex>
#include <numbers>

#include "core/error.hpp"
#include "solvers/neural/engine/torch_module.hpp"

namespace pdetrial::neural {
namespace {

using torch::Tensor;

/// The network, with its parameters in the order of the flat weights.
class Perceptron final : public Module {
 public:
  explicit Perceptron(const Network& network) : activation_(network.activation) {
    for (int layer = 0; layer <= network.layers; ++layer) {
      const Tensor shape = torch::zeros({network.fan_in(layer), network.fan_out(layer)});
      weights_.push_back(register_parameter("weight" + std::to_string(layer),
                                            layer < network.layers ? shape : shape.t().contiguous()));
      biases_.push_back(register_parameter("bias" + std::to_string(layer), torch::zeros({network.fan_out(layer)})));
    }
  }

  Tensor forward(const Tensor& inputs) override {
    Tensor values = inputs;
    for (std::size_t layer = 0; layer + 1 < weights_.size(); ++layer)
      values = activate(torch::addmm(biases_[layer], values, weights_[layer]), activation_);
    return torch::addmm(biases_.back(), values, weights_.back().t());
  }

 private:
  Activation activation_;
  std::vector<Tensor> weights_;
  std::vector<Tensor> biases_;
};

/// A view of a column-major table, indexed as [column][row].
Tensor view_of(double* data, Index columns, Index rows) {
  return torch::from_blob(data, {columns, rows}, torch::kFloat64);
}

Tensor flattened(const std::vector<Tensor>& parts) {
  std::vector<Tensor> rows;
  rows.reserve(parts.size());
  for (const Tensor& part : parts) rows.push_back(part.detach().reshape(-1).to(torch::kFloat64));
  return torch::cat(rows).to(torch::kCPU);
}

void fill_from(const Tensor& flat, const std::vector<Tensor>& parts) {
  for (std::int64_t first = 0; const Tensor& part : parts) {
    part.detach().copy_(flat.narrow(0, first, part.numel()).view(part.sizes()));
    first += part.numel();
  }
}

Vector vector_of(const std::vector<Tensor>& parts) {
  if (parts.empty()) return {};
  const Tensor flat = flattened(parts);
  return Vector::Map(flat.data_ptr<double>(), flat.numel());
}

struct Tensors {
  std::vector<Tensor> trained;
  std::vector<Tensor> untrained;
};

Tensors tensors_of(const Module& module) {
  Tensors tensors{.trained = {}, .untrained = module.buffers()};
  for (const Tensor& parameter : module.parameters())
    (parameter.requires_grad() ? tensors.trained : tensors.untrained).push_back(parameter);
  return tensors;
}

/// Derivatives of a scalar, with zeros for the variables that it does not depend on.
std::vector<Tensor> derivatives(const Tensor& scalar, const std::vector<Tensor>& variables, bool differentiable) {
  std::vector<Tensor> result(variables.size());
  if (scalar.requires_grad())
    result =
        torch::autograd::grad({scalar}, variables, {}, /*retain_graph=*/true, differentiable, /*allow_unused=*/true);
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (!result[i].defined()) result[i] = torch::zeros_like(variables[i]);
  }
  return result;
}

/// LibTorch's settings belong to the process, which may be a user's Python. This takes them over, for one thread at a
/// time, and puts them back.
class BorrowedTorch {
 public:
  BorrowedTorch() {
    hold_torch_to_our_threads();
    c10::set_default_dtype(caffe2::TypeMeta::Make<float>());
  }
  ~BorrowedTorch() {  // NOLINT(bugprone-exception-escape): the state is the generator's own
    c10::set_default_dtype(default_type_);
    generator_.set_state(random_state_);
  }
  BorrowedTorch(const BorrowedTorch&) = delete;
  BorrowedTorch& operator=(const BorrowedTorch&) = delete;

 private:
  static inline std::recursive_mutex mutex;

  std::scoped_lock<std::recursive_mutex> lock_{mutex};
  c10::InferenceMode with_gradients_{false};
  at::Generator generator_ = at::detail::getDefaultCPUGenerator();
  Tensor random_state_ = generator_.get_state();
  caffe2::TypeMeta default_type_ = c10::get_default_dtype();
};

class TorchEngine final : public Engine {
 public:
  TorchEngine(Network network, Precision precision, const std::string& device, const ModuleFactory& factory)
      : network_(std::move(network)),
        options_(torch::device(device).dtype(precision == Precision::float32 ? torch::kFloat32 : torch::kFloat64)),
        module_(factory ? factory(network_) : std::make_shared<Perceptron>(network_)) {
    const Tensors tensors = tensors_of(*module_);
    parameters_ = tensors.trained;
    // Module::to would turn a buffer of indices into floating point too.
    const torch::NoGradGuard no_gradient;
    for (const std::vector<Tensor>* list : {&tensors.trained, &tensors.untrained}) {
      for (const Tensor& tensor : *list)
        tensor.set_data(tensor.is_floating_point() ? tensor.to(options_) : tensor.to(options_.device()));
    }
  }

  void forward(std::span<const double> weights, std::span<const Pass> passes) override {
    run(weights, passes, large_chunk, [](const Tensor&, const Tensor&) {});
  }

  void gradient(std::span<const double> weights, std::span<const Pass> passes, std::span<double> gradient) override {
    const Tensor sum = view_of(gradient.data(), 1, std::ssize(gradient))[0].zero_();
    run(weights, passes, large_chunk,
        [&](const Tensor& channels, const Tensor& slopes) { sum.add_(by_weights(channels, slopes)); });
  }

  /// Autograd has no cheap way to keep points apart, so they go one at a time.
  void jacobian(std::span<const double> weights, std::span<const Pass> passes, Eigen::Ref<Matrix> jacobian) override {
    Index column = 0;
    run(weights, passes, 1, [&](const Tensor& channels, const Tensor& slopes) {
      for (const Tensor& seed : slopes.split(channels.size(0)))
        view_of(jacobian.col(column++).data(), 1, std::ssize(weights))[0].copy_(by_weights(channels, seed));
    });
  }

 private:
  static constexpr Index large_chunk = 16384;

  [[nodiscard]] Tensor by_weights(const Tensor& channels, const Tensor& slopes) const {
    return flattened(derivatives((channels * slopes.to(options_)).sum(), parameters_, false));
  }

  template <class Use>
  void run(std::span<const double> weights, std::span<const Pass> passes, Index chunk, const Use& use) {
    fill_from(view_of(const_cast<double*>(weights.data()), 1, std::ssize(weights))[0].to(options_), parameters_);
    for (const Pass& pass : passes) {
      for (Index first = 0; first < std::ssize(pass.rows); first += chunk) {
        const Index count = std::min(chunk, std::ssize(pass.rows) - first);
        const Tensor channels = channels_at(pass, pass.rows.subspan(first, count));
        Matrix outputs(count, channels.size(0));
        Matrix slopes(count, pass.seeds * outputs.cols());
        view_of(outputs.data(), outputs.cols(), count).copy_(channels.detach());
        pass.head(first, outputs, slopes);
        if (pass.seeds > 0) use(channels, view_of(slopes.data(), slopes.cols(), count));
      }
    }
  }

  /// [output and channel][point]
  [[nodiscard]] Tensor channels_at(const Pass& pass, std::span<const int> rows) const {
    std::vector<Tensor> coordinates;
    std::vector<Tensor> inputs;
    for (Index i = 0; const problems::Axis& axis : network_.axes) {
      Vector scaled = (pass.table.col(i++)(rows).array() - axis.lower) * (2 / axis.length()) - 1;
      const Tensor& along = coordinates.emplace_back(
          view_of(scaled.data(), 1, scaled.size())[0].to(options_, false, /*copy=*/true).requires_grad_());
      if (axis.periodic) inputs.push_back(torch::cos(std::numbers::pi * along));
      inputs.push_back(axis.periodic ? torch::sin(std::numbers::pi * along) : along);
    }
    std::vector<Tensor> channels;
    for (const Tensor& output : module_->forward(torch::stack(inputs, 1)).unbind(1)) {
      std::map<Derivative, std::vector<Tensor>> gradients;
      const std::function<Tensor(const Derivative&)> derivative_of = [&](const Derivative& derivative) {
        if (derivative.empty()) return output;
        const Derivative lower(derivative.begin(), derivative.end() - 1);
        if (!gradients.contains(lower)) gradients[lower] = derivatives(derivative_of(lower).sum(), coordinates, true);
        return gradients[lower][derivative.back()];
      };
      for (const Channels::Sum& sum : pass.channels.sums()) {
        Tensor& channel = channels.emplace_back();
        for (const auto& [derivative, weight] : sum) {
          const Tensor term = derivative_of(derivative) * (weight / factorial_of(derivative));
          channel = channel.defined() ? channel + term : term;
        }
      }
    }
    return torch::stack(channels);
  }

  BorrowedTorch torch_;
  Network network_;
  torch::TensorOptions options_;
  std::shared_ptr<Module> module_;
  std::vector<Tensor> parameters_;
};

}  // namespace

Tensor activate(const Tensor& sums, Activation activation) {
  return activation == Activation::tanh ? sums.tanh() : activation == Activation::sigmoid ? sums.sigmoid() : sums.sin();
}

std::unique_ptr<Engine> make_torch_engine(const Network& network, Precision precision, const std::string& device,
                                          const ModuleFactory& factory) {
  return std::make_unique<TorchEngine>(network, precision, device, factory);
}

Vector initial_weights_of(const ModuleFactory& factory, const Network& network) {
  const BorrowedTorch torch;
  return vector_of(tensors_of(*factory(network)).trained);
}

ModuleDraw draw_module(const ModuleFactory& factory, const Network& network, std::uint64_t seed) {
  const BorrowedTorch torch;
  return {.seed = seed, .untrained = vector_of(tensors_of(*with_draw(factory, {seed})(network)).untrained)};
}

ModuleFactory with_draw(ModuleFactory factory, ModuleDraw draw) {
  return [factory = std::move(factory), draw = std::move(draw)](const Network& network) mutable {
    at::Generator(at::detail::getDefaultCPUGenerator()).set_current_seed(draw.seed);
    std::shared_ptr<Module> module = factory(network);
    if (draw.untrained.size() == 0) return module;
    const std::vector<Tensor> untrained = tensors_of(*module).untrained;
    if (vector_of(untrained).size() != draw.untrained.size())
      throw InputError("the stored buffers do not fit the method's network");
    fill_from(view_of(draw.untrained.data(), 1, draw.untrained.size())[0], untrained);
    return module;
  };
}

void hold_torch_to_our_threads() { at::set_num_threads(omp_get_max_threads()); }

bool has_cuda() { return torch::cuda::is_available(); }

}  // namespace pdetrial::neural
