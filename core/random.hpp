#pragma once

#include <cstdint>
#include <random>
#include <span>

namespace pdetrial {

/// Random numbers that a seed fixes with any standard library, which the standard's distributions do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  double uniform(double lower = 0, double upper = 1) {
    return lower + (upper - lower) * 0x1p-53 * static_cast<double>(bits_() >> 11U);
  }

  void shuffle(std::span<int> items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[(bits_() >> 32U) * left >> 32U]);
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace pdetrial
