#include "solvers/neural/engine/network.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::neural {

int Network::inputs() const {
  return static_cast<int>(std::ssize(axes) + std::ranges::count_if(axes, &problems::Axis::periodic));
}

Index Network::first_weight(int layer) const {
  Index count = 0;
  for (int before = 0; before < layer; ++before) count += Index{fan_in(before) + 1} * fan_out(before);
  return count;
}

Vector glorot_weights(const Network& network, Random& random) {
  Vector weights(network.size());
  for (int layer = 0; layer <= network.layers; ++layer) {
    const double weight_bound = std::sqrt(6.0 / (network.fan_in(layer) + network.fan_out(layer)));
    const double bias_bound = 1 / std::sqrt(network.fan_in(layer));
    const Index first_bias = network.first_bias(layer);
    for (Index i = network.first_weight(layer); i < first_bias + network.fan_out(layer); ++i) {
      weights[i] = (i < first_bias ? weight_bound : bias_bound) * random.uniform(-1, 1);
    }
  }
  return weights;
}

}  // namespace pdetrial::neural
