#include "solvers/numerics/interpolation.hpp"

#include <algorithm>
#include <array>

namespace pdetrial::numerics {

void lagrange_weights(std::span<const double> nodes, double position, int order, std::span<double> weights) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    // The derivatives of the product of (x - node), built one factor at a time.
    std::array<double, 16> derivatives{1};
    double denominator = 1;
    for (std::size_t j = 0; j < nodes.size(); ++j) {
      if (j == i) continue;
      const double factor = position - nodes[j];
      for (int k = order; k > 0; --k) derivatives[k] = derivatives[k] * factor + k * derivatives[k - 1];
      derivatives[0] *= factor;
      denominator *= nodes[i] - nodes[j];
    }
    weights[i] = derivatives[order] / denominator;
  }
}

int interval_of(std::span<const double> nodes, double position) {
  return static_cast<int>(std::upper_bound(nodes.begin() + 1, nodes.end() - 1, position) - nodes.begin() - 1);
}

}  // namespace pdetrial::numerics
