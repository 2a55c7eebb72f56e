#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "solvers/neural/engine/channels.hpp"
#include "solvers/neural/engine/network.hpp"

namespace pdetrial::neural {

/// The channels of a network's inputs. Each input is a function of one axis, so they are known in closed form.
class InputChannels {
 public:
  InputChannels(const Network& network, const Channels& channels)
      : axes_(network.axes), inputs_(network.inputs()), channels_(channels.size()), along_(axes_.size()) {
    for (int channel = 0; channel < channels_; ++channel) {
      for (const auto& [derivative, weight] : channels[channel]) {
        if (derivative.empty() || derivative.front() != derivative.back()) continue;
        const auto order = static_cast<int>(derivative.size());
        const int axis = derivative.front();
        if (axes_[axis].periodic) {
          along_[axis].push_back(
              {channel, order, weight * std::pow(std::numbers::pi, order) / factorial_of(derivative)});
        } else if (order == 1) {
          along_[axis].push_back({channel, order, weight});
        }
      }
    }
  }

  /// Fills [point][channel][input] for these rows of the table. Channels that are zero are left as they are.
  template <class T>
  void fill(const Matrix& table, std::span<const int> rows, T* block) const {
    const Index next_point = Index{channels_} * inputs_;
    for (Index axis = 0; axis < std::ssize(axes_); block += axes_[axis++].periodic ? 2 : 1) {
      const double scale = 2 / axes_[axis].length();
      const double lower = axes_[axis].lower;
      const double* coordinates = table.col(axis).data();
      T* out = block;
      for (const int row : rows) {
        const double scaled = (coordinates[row] - lower) * scale - 1;
        if (axes_[axis].periodic) {
          fill_periodic(along_[axis], scaled, out);
        } else {
          out[0] = static_cast<T>(scaled);
          for (const Entry& entry : along_[axis]) out[entry.channel * inputs_] = static_cast<T>(entry.factor);
        }
        out += next_point;
      }
    }
  }

 private:
  struct Entry {
    int channel;
    int order;
    double factor;
  };

  template <class T>
  void fill_periodic(const std::vector<Entry>& entries, double scaled, T* out) const {
    const double cosine = std::cos(std::numbers::pi * scaled);
    const double sine = std::sin(std::numbers::pi * scaled);
    const std::array cycle{sine, cosine, -sine, -cosine};  // the sine's derivatives
    out[0] = static_cast<T>(cosine);
    out[1] = static_cast<T>(sine);
    for (const auto& [channel, order, factor] : entries) {
      out[channel * inputs_] = static_cast<T>(factor * cycle[(order + 1) % 4]);
      out[channel * inputs_ + 1] = static_cast<T>(factor * cycle[order % 4]);
    }
  }

  const std::vector<problems::Axis>& axes_;
  int inputs_;
  int channels_;
  /// By axis, the channels above the value in which its inputs are not zero.
  std::vector<std::vector<Entry>> along_;
};

}  // namespace pdetrial::neural
