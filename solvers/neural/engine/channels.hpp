#pragma once

#include <map>
#include <vector>

#include "problems/expression.hpp"

namespace pdetrial::neural {

using problems::Derivative;

/// The Taylor coefficients that are carried through a network, each as one channel.
///
/// To have u_t and u_xx, expand every quantity as z = z0 + z1 x + z2 t + z3 x², and drop all other powers. A linear
/// layer acts on each coefficient alone. A unit a = f(z) only needs products of such polynomials: with s = f'(z), the
/// chain rule da = s dz gives a0 = f(z0), a1 = s0 z1, a2 = s0 z2 and a3 = s0 z3 + s1 z1 / 2, and for tanh, s = 1 - a².
class Channels {
 public:
  /// Channel `left` times channel `right` adds to channel `result`, with a weight.
  struct Product {
    int left;
    int right;
    int result;
    double weight;
  };
  /// A channel is a weighted sum of Taylor coefficients; all but a summed one have a single term.
  using Sum = std::map<Derivative, double>;

  /// The closure of `needed`. Second derivatives along the axes of `summed` share one channel, with these weights;
  /// nothing else needed may then be above second order.
  explicit Channels(const std::vector<Derivative>& needed, const std::map<int, double>& summed = {});

  /// Channels are in rising order, and channel 0 is the value.
  [[nodiscard]] int size() const { return static_cast<int>(sums_.size()); }
  [[nodiscard]] const Sum& operator[](int channel) const { return sums_[channel]; }
  [[nodiscard]] const std::vector<Sum>& sums() const { return sums_; }
  [[nodiscard]] int order(int channel) const { return static_cast<int>(sums_[channel].begin()->first.size()); }
  [[nodiscard]] int channel_of(const Derivative& derivative) const { return channel_of_.at(derivative); }
  [[nodiscard]] const std::vector<Product>& products() const { return products_; }

 private:
  std::vector<Sum> sums_;
  std::map<Derivative, int> channel_of_;
  std::vector<Product> products_;
};

/// A derivative is its Taylor coefficient times this: the product of the factorials of its orders along each axis.
double factorial_of(const Derivative& derivative);

}  // namespace pdetrial::neural
