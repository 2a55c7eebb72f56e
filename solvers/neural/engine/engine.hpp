#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "solvers/neural/engine/channels.hpp"
#include "solvers/neural/engine/network.hpp"

namespace pdetrial::neural {

enum class Precision : std::uint8_t { float32, float64 };

/// A trip through the network for some points.
struct Pass {
  /// Receives the network's channels at `rows[first]` and on: a row for each point, and column `output * channels +
  /// channel`. For each of `seeds` functions of them it fills as many columns of `slopes` with that function's
  /// derivatives by those channels. It is called from several threads at once, for different points.
  using Head = std::function<void(Index first, const Eigen::Ref<const Matrix>& outputs, Eigen::Ref<Matrix> slopes)>;

  const Channels& channels;
  /// Its first columns are the coordinates.
  const Matrix& table;
  std::span<const int> rows;
  int seeds;
  Head head;
};

/// Computes a network's channels, and carries derivatives by them back to the weights.
/// Results depend on the number of threads, but not on their timing.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Passes have no seeds.
  virtual void forward(std::span<const double> weights, std::span<const Pass> passes) = 0;
  /// Passes have one seed. `gradient` receives the sum over all points.
  virtual void gradient(std::span<const double> weights, std::span<const Pass> passes, std::span<double> gradient) = 0;
  /// `jacobian` receives a column for each seed of each point of each pass, with a row for each weight.
  virtual void jacobian(std::span<const double> weights, std::span<const Pass> passes, Eigen::Ref<Matrix> jacobian) = 0;
};

/// The instruction sets that the fused engine has kernels for and this processor runs, best first.
std::vector<std::string> vector_targets();
/// Taylor-mode derivatives in hand-written vector kernels. An empty `target` is the best.
std::unique_ptr<Engine> make_fused_engine(const Network& network, Precision precision, const std::string& target = {});

/// A `torch::nn::Module` with a `forward`; see torch_module.hpp.
class Module;
using ModuleFactory = std::function<std::shared_ptr<Module>(const Network&)>;

/// LibTorch autograd, on any module or, with no factory, on the network itself.
std::unique_ptr<Engine> make_torch_engine(const Network& network, Precision precision,
                                          const std::string& device = "cpu", const ModuleFactory& factory = {});
/// The weights with which a module starts, flattened in the order of its trained parameters.
Vector initial_weights_of(const ModuleFactory& factory, const Network& network);

/// What a module draws when it is made, beside its weights.
struct ModuleDraw {
  /// Of LibTorch's generator, which also fixes the tensors that the module does not register.
  std::uint64_t seed = 0;
  /// Its buffers, and the parameters that need no gradient, flattened. Empty where the seed must do.
  Vector untrained{};
};
ModuleDraw draw_module(const ModuleFactory& factory, const Network& network, std::uint64_t seed);
/// A factory whose modules all have that draw.
ModuleFactory with_draw(ModuleFactory factory, ModuleDraw draw);

bool has_cuda();
/// Call it before any use of LibTorch, whose first operation would otherwise set OpenMP's thread count to its own
/// default.
void hold_torch_to_our_threads();

}  // namespace pdetrial::neural
