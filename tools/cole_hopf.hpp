#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace pdetrial::tools {

/// The solution of u_t + u u_x = nu u_xx from u = -sin(pi x), by the Cole-Hopf integral over the whole line.
/// The trapezoidal rule converges geometrically on it.
inline double cole_hopf(double x, double t, double nu, int intervals = 4000) {
  using std::numbers::pi;
  // Beyond this, the Gaussian outweighs the whole range of the other factor by e^40.
  const double reach = std::sqrt(40 + 1 / (pi * nu));
  const auto place = [&](int i) { return reach * (2.0 * i / intervals - 1); };
  const auto source = [&](int i) { return pi * (x - std::sqrt(4 * nu * t) * place(i)); };
  std::vector<double> exponents(intervals + 1);
  for (int i = 0; i <= intervals; ++i) exponents[i] = -place(i) * place(i) - std::cos(source(i)) / (2 * pi * nu);
  const double largest = std::ranges::max(exponents);
  double numerator = 0;
  double denominator = 0;
  for (int i = 0; i <= intervals; ++i) {
    const double weight = std::exp(exponents[i] - largest);
    numerator -= std::sin(source(i)) * weight;
    denominator += weight;
  }
  return numerator / denominator;
}

}  // namespace pdetrial::tools
