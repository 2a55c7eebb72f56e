#include "fdm/uniform_line.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::fdm {

UniformLine::UniformLine(numerics::GridLine line, bool periodic, int order)
    : Line(std::move(line.positions), periodic), breaks_(std::move(line.breaks)), order_(order) {}

bool UniformLine::is_interface(int place) const {
  if (place % 2 != 0 || breaks_.size() == 2) return false;
  return place == 0 || place == 2 * cells() ? periodic() : std::ranges::binary_search(breaks_, place / 2);
}

Stencil UniformLine::weights_on(int first_place, int width, int place, int order) const {
  // Offsets are summed from each piece's one spacing, so that like stencils come out the same to the last bit.
  const auto half_cell = [&](int from_place) {
    const int cell = wrapped(from_place >> 1);
    const auto end = std::ranges::upper_bound(breaks_, cell);
    return (positions()[*end] - positions()[*(end - 1)]) / (2 * (*end - *(end - 1)));
  };
  std::vector<double> offsets(width);
  for (int k = 0; k < width; ++k) {
    const int target = first_place + 2 * k;
    for (int from = place; from < target; ++from) offsets[k] += half_cell(from);
    for (int from = place - 1; from >= target; --from) offsets[k] -= half_cell(from);
  }
  Stencil stencil{.first = first_place >> 1, .weights = std::vector<double>(width)};
  numerics::lagrange_weights(offsets, 0, order, stencil.weights);
  return stencil;
}

Stencil UniformLine::stencil(int place, int order, int accuracy, Trace trace) const {
  const bool at_node = place % 2 == 0;
  if (order == 0 && at_node) return {.first = place / 2, .weights = {1}};
  const int even_accuracy = accuracy / 2 * 2;
  int width = at_node ? (order + 1) / 2 * 2 - 1 + even_accuracy : order / 2 * 2 + even_accuracy;
  int first = (place + 1 - width) / 2 + (trace == Trace::from_behind ? -1 : 0) + (trace == Trace::from_ahead ? 1 : 0);
  if (!periodic() && (first < 0 || first + width > nodes())) {
    width = std::min(order + accuracy, nodes());
    first = first < 0 ? 0 : nodes() - width;
  }
  return weights_on(2 * first, width, place, order);
}

Stencil UniformLine::staggered(int node, int accuracy) const {
  int width = accuracy;
  int first = node - accuracy / 2;
  if (!periodic() && (first < 0 || first + width > cells())) {
    width = std::min(accuracy + 1, cells());
    first = first < 0 ? 0 : cells() - width;
  }
  return weights_on(2 * first + 1, width, 2 * node, 1);
}

std::optional<UniformLine::Closure> UniformLine::closure(bool upper, int accuracy) const {
  // The weights of the first nodes in the trapezoidal rule, and in Gregory's.
  const std::vector<double> quadrature =
      accuracy == 2 ? std::vector{0.5} : std::vector{251.0 / 720, 299.0 / 240, 211.0 / 240, 739.0 / 720};
  const int width = accuracy == 2 ? 1 : 5;
  const int piece = upper ? cells() - breaks_[breaks_.size() - 2] : breaks_[1];
  if (accuracy > 2 && piece < 2 * width) return std::nullopt;
  const auto from_end = [&](int count) { return upper ? cells() - count : count; };
  const double cell = std::abs(positions()[from_end(1)] - positions()[from_end(0)]);
  Closure result{.middles = {.first = upper ? cells() - width : 0, .weights = std::vector<double>(width)},
                 .at_end = (upper ? 1 : -1) / (quadrature[0] * cell)};
  if (accuracy == 2) {
    result.middles.weights[0] = -result.at_end;
    return result;
  }
  for (int depth = 1; depth < width + accuracy / 2; ++depth) {
    const Stencil inner = staggered(from_end(depth), accuracy);
    const double share = (depth < std::ssize(quadrature) ? quadrature[depth] : 1) / quadrature[0];
    for (int k = 0; k < std::ssize(inner.weights); ++k) {
      const int place = inner.first + k - result.middles.first;
      if (place >= 0 && place < width) result.middles.weights[place] -= share * inner.weights[k];
    }
  }
  return result;
}

void UniformLine::interpolate(double at, int order, Stencil& result) const {
  const int cell = numerics::interval_of(positions(), at);
  int width = order_ + 2;
  result.first = cell + 1 - width / 2;
  if (!periodic() || breaks_.size() > 2) {
    const auto end = std::ranges::upper_bound(breaks_, cell);
    width = std::min(width, *end - *(end - 1) + 1);
    result.first = std::clamp(result.first, *(end - 1), *end + 1 - width);
  }
  std::array<double, 6> nodes{};
  for (int k = 0; k < width; ++k) nodes[k] = position(2 * (result.first + k));
  result.weights.resize(width);
  numerics::lagrange_weights(std::span(nodes).first(width), at, order, result.weights);
}

solvers::Json UniformLine::save() const {
  return {{"positions", positions()}, {"breaks", breaks_}, {"periodic", periodic()}, {"order", order_}};
}

std::shared_ptr<const numerics::Line> UniformLine::load(const solvers::Json& saved) {
  return std::make_shared<UniformLine>(numerics::GridLine{saved.at("positions"), saved.at("breaks")},
                                       saved.at("periodic"), saved.at("order"));
}

}  // namespace pdetrial::fdm
