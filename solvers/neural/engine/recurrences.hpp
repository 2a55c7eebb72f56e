#pragma once

#include <vector>

#include "solvers/neural/engine/channels.hpp"
#include "solvers/neural/engine/network.hpp"

namespace pdetrial::neural {

/// The sums of products that take channels through a unit a = f(z), with s = f'(z), and back. See Channels.
/// Offsets are in a point's block of channels, each `stride` long.
template <class T>
struct Recurrences {
  struct Term {
    int left;
    int right;
    T weight;
  };
  using Sums = std::vector<std::vector<Term>>;

  /// By channel: a from z and s.
  Sums value;
  /// By channel: s from a and a or, for the sine, from z and a. A sigmoid's s has a itself added.
  Sums slope;
  /// By channel: the derivative by z, from that by a and from s.
  Sums adjoint;

  Recurrences(const Channels& channels, Activation activation, int stride)
      : value(channels.size()), slope(channels.size()), adjoint(channels.size()) {
    for (const auto& [left, right, result, weight] : channels.products()) {
      adjoint[left].push_back({result * stride, right * stride, static_cast<T>(weight)});
      if (result == 0) continue;
      const auto add = [&](Sums& sums, double factor) {
        sums[result].push_back({left * stride, right * stride, static_cast<T>(factor * weight)});
      };
      const double share = static_cast<double>(channels.degree(left)) / channels.degree(result);
      if (left > 0) add(value, share);
      if (activation == Activation::sine) {
        if (left > 0) add(slope, -share);
      } else if (left <= right) {
        add(slope, left < right ? -2 : -1);
      }
    }
  }
};

}  // namespace pdetrial::neural
