#pragma once

#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "problems/geometry/domain.hpp"

namespace pdetrial::neural {

enum class Activation : std::uint8_t { tanh, sigmoid, sine };

/// A fully connected network on a domain. Its inputs are the coordinates scaled to [-1, 1]; a periodic one, s, enters
/// as cos(pi s) and sin(pi s). Channels are Taylor coefficients in the scaled coordinates.
///
/// Weights are one flat vector, layer by layer: a hidden layer's as [input][unit] and then its biases, and the output
/// layer's as [output][input] and then its biases.
struct Network {
  std::vector<problems::Axis> axes;
  int layers = 3;
  int width = 32;
  int outputs = 1;
  Activation activation = Activation::tanh;

  [[nodiscard]] int inputs() const;
  /// Of a layer; number `layers` is the output layer.
  [[nodiscard]] int fan_in(int layer) const { return layer == 0 ? inputs() : width; }
  [[nodiscard]] int fan_out(int layer) const { return layer == layers ? outputs : width; }
  [[nodiscard]] Index first_weight(int layer) const;
  [[nodiscard]] Index first_bias(int layer) const {
    return first_weight(layer) + Index{fan_in(layer)} * fan_out(layer);
  }
  [[nodiscard]] Index size() const { return first_weight(layers + 1); }
};

/// Glorot's uniform weights, with biases within ±1/sqrt(fan-in) as in PyTorch.
Vector glorot_weights(const Network& network, Random& random);

}  // namespace pdetrial::neural
