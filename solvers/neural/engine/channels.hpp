#pragma once

#include <map>
#include <optional>
#include <vector>

#include "problems/symbolic/expression.hpp"

namespace pdetrial::neural {

using problems::Derivative;

/// The combinations of Taylor coefficients that are carried through a network, each as one channel.
///
/// To have u_t and u_xx, expand every quantity as z = z0 + z1 x + z2 t + z3 x², and drop all other powers. A linear
/// layer acts on each coefficient alone. A unit a = f(z) only needs products of such polynomials: with s = f'(z), the
/// chain rule da = s dz gives a0 = f(z0), a1 = s0 z1, a2 = s0 z2 and a3 = s0 z3 + s1 z1 / 2, and for tanh, s = 1 - a².
///
/// Any sum of a2 and a3 follows from the same sum of z2 and z3, so u_t - u_xx needs three channels and not four. In
/// general a sum needs just what Leibniz's rule makes of it: the plate's operator takes 9 channels for 13 coefficients.
class Channels {
 public:
  /// Channel `left` times channel `right` adds to channel `result`, with a weight.
  struct Product {
    int left;
    int right;
    int result;
    double weight;
  };
  /// Weights by Taylor coefficient.
  using Sum = std::map<Derivative, double>;

  /// Few channels from which each needed sum follows, for a network and for its product with any other function.
  Channels(const std::vector<Sum>& needed, int axes);

  /// Channels are in rising degree, and channel 0 is the value.
  [[nodiscard]] int size() const { return static_cast<int>(sums_.size()); }
  [[nodiscard]] const Sum& operator[](int channel) const { return sums_[channel]; }
  [[nodiscard]] const std::vector<Sum>& sums() const { return sums_; }
  /// The order that all of a channel's terms have, where a derivative along the last axis may count as several.
  [[nodiscard]] int degree(int channel) const { return degrees_[channel]; }
  [[nodiscard]] const std::vector<Product>& products() const { return products_; }
  /// The needed sums come out right if each coefficient is taken as this channel or, with none, as zero.
  [[nodiscard]] std::optional<int> channel_of(const Derivative& derivative) const;

 private:
  std::vector<Sum> sums_;
  /// For each channel, a term that has weight 1 in it and is in no other.
  std::vector<Derivative> pivots_;
  std::vector<int> degrees_;
  std::vector<Product> products_;
};

/// A derivative is its Taylor coefficient times this: the product of the factorials of its orders along each axis.
double factorial_of(const Derivative& derivative);

}  // namespace pdetrial::neural
