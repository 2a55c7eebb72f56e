// The fused engine's activation functions, on channels. Highway includes this file once for each instruction set.
#if defined(PDETRIAL_UNITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PDETRIAL_UNITS_INL
#undef PDETRIAL_UNITS_INL
#else
#define PDETRIAL_UNITS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <numbers>

#include "solvers/neural/engine/product-inl.hpp"
#include "solvers/neural/engine/recurrences.hpp"

HWY_BEFORE_NAMESPACE();
namespace pdetrial::neural::HWY_NAMESPACE {

/// Tiles hold a multiple of this many points. They are worked on together, to hide the latency of each sum.
constexpr int point_group = 4;

/// Applies units to a tile, which is laid out as [point][channel][unit] with `stride` units.
template <class T>
class Units {
 public:
  Units(const Channels& channels, Activation activation, int stride)
      : recurrences_(channels, activation, stride),
        activation_(activation),
        channels_(channels.size()),
        stride_(stride),
        next_point_(channels_ * stride_) {}

  /// a = f(z + bias) and s = f'(z + bias).
  HWY_NOINLINE void forward(ptrdiff_t points, const T* z, const T* bias, T* a, T* s) const {
    if (activation_ == Activation::tanh) activate<Activation::tanh>(points, z, bias, a, s);
    if (activation_ == Activation::sigmoid) activate<Activation::sigmoid>(points, z, bias, a, s);
    if (activation_ == Activation::sine) activate<Activation::sine>(points, z, bias, a, s);
    const T* slope_factor = activation_ == Activation::sine ? z : a;
    for (ptrdiff_t channel = 1; channel < channels_; ++channel) {
      sum<false>(recurrences_.value[channel], points, z, s, a + channel * stride_, nullptr);
      if (activation_ == Activation::sigmoid) {
        sum<true>(recurrences_.slope[channel], points, a, a, s + channel * stride_, a + channel * stride_);
      } else {
        sum<false>(recurrences_.slope[channel], points, slope_factor, a, s + channel * stride_, nullptr);
      }
    }
  }

  /// From derivatives by a to those by z.
  HWY_NOINLINE void backward(ptrdiff_t points, const T* by_a, const T* s, T* by_z) const {
    for (ptrdiff_t channel = 0; channel < channels_; ++channel)
      sum<false>(recurrences_.adjoint[channel], points, by_a, s, by_z + channel * stride_, nullptr);
  }

 private:
  static constexpr hn::ScalableTag<T> tag{};
  using V = hn::Vec<decltype(tag)>;

  using Group = V[point_group];  // NOLINT(modernize-avoid-c-arrays): vector types lose their attributes in std::array

  /// 2^x in place, to rounding. Highway's Exp takes one vector at a time, and then mostly waits on its own results.
  static HWY_INLINE void raise_two(Group& x) {
    constexpr int degree = sizeof(T) == 4 ? 7 : 13;
    constexpr auto taylor = [] {
      std::array<double, degree + 1> terms{1};
      for (int k = 1; k <= degree; ++k) terms[k] = terms[k - 1] * std::numbers::ln2 / k;
      return terms;
    }();
    const hn::RebindToSigned<decltype(tag)> integers;
    const V limit = hn::Set(tag, 120);  // the power stays finite, and the unit is flat to the last bit
    // Adding this rounds to a whole number, which it leaves in the low bits.
    const V rounder = hn::Set(tag, T{1.5} * hwy::MantissaEnd<T>());
    Group whole;
    Group rest;
    HWY_UNROLL(4)
    for (int p = 0; p < point_group; ++p) {
      const V clamped = hn::Max(hn::Neg(limit), hn::Min(limit, x[p]));
      whole[p] = hn::Add(clamped, rounder);
      rest[p] = hn::Sub(clamped, hn::Sub(whole[p], rounder));
      x[p] = hn::Set(tag, static_cast<T>(taylor[degree]));
    }
    HWY_UNROLL(13)
    for (int k = degree - 1; k >= 0; --k) {
      HWY_UNROLL(4)
      for (int p = 0; p < point_group; ++p) x[p] = hn::MulAdd(x[p], rest[p], hn::Set(tag, static_cast<T>(taylor[k])));
    }
    HWY_UNROLL(4)
    for (int p = 0; p < point_group; ++p) {
      const auto exponent = hn::ShiftLeft<hwy::MantissaBits<T>()>(hn::BitCast(integers, whole[p]));
      x[p] = hn::BitCast(tag, hn::Add(hn::BitCast(integers, x[p]), exponent));
    }
  }

  /// Channel 0 of a and s.
  template <Activation activation>
  HWY_INLINE void activate(ptrdiff_t points, const T* z, const T* bias, T* a, T* s) const {
    constexpr double rate = std::numbers::log2e * (activation == Activation::tanh ? 2 : -1);
    const V one = hn::Set(tag, 1);
    const ptrdiff_t next = next_point_;
    const ptrdiff_t stride = stride_;
    for (ptrdiff_t point = 0; point < points; point += point_group) {
      for (ptrdiff_t unit = 0; unit < stride; unit += lanes<T>) {
        const ptrdiff_t at = point * next + unit;
        Group x;
        HWY_UNROLL(4)
        for (int p = 0; p < point_group; ++p) {
          x[p] = hn::Add(hn::Load(tag, z + at + p * next), hn::Load(tag, bias + unit));
          if constexpr (activation != Activation::sine) x[p] = hn::Mul(x[p], hn::Set(tag, static_cast<T>(rate)));
        }
        if constexpr (activation != Activation::sine) raise_two(x);
        HWY_UNROLL(4)
        for (int p = 0; p < point_group; ++p) {
          V value;
          V slope;
          if constexpr (activation == Activation::tanh) {
            value = hn::Sub(one, hn::Div(hn::Set(tag, 2), hn::Add(one, x[p])));
            slope = hn::NegMulAdd(value, value, one);
          } else if constexpr (activation == Activation::sigmoid) {
            value = hn::Div(one, hn::Add(one, x[p]));
            slope = hn::NegMulAdd(value, value, value);
          } else {
            hn::SinCos(tag, x[p], value, slope);
          }
          hn::Store(value, tag, a + at + p * next);
          hn::Store(slope, tag, s + at + p * next);
        }
      }
    }
  }

  template <bool has_start>
  HWY_INLINE void sum(const std::vector<typename Recurrences<T>::Term>& terms, ptrdiff_t points, const T* left,
                      const T* right, T* result, const T* start) const {
    const ptrdiff_t next = next_point_;
    const ptrdiff_t stride = stride_;
    const auto* const first_term = terms.data();
    const auto* const last_term = first_term + terms.size();
    for (ptrdiff_t point = 0; point < points; point += point_group) {
      for (ptrdiff_t at = point * next; at < point * next + stride; at += lanes<T>) {
        Group sums;
        HWY_UNROLL(4)
        for (ptrdiff_t p = 0; p < point_group; ++p)
          sums[p] = has_start ? hn::Load(tag, start + at + p * next) : hn::Zero(tag);
        for (const auto* term = first_term; term != last_term; ++term) {
          const V weight = hn::Set(tag, term->weight);
          HWY_UNROLL(4)
          for (ptrdiff_t p = 0; p < point_group; ++p) {
            const V scaled = hn::Mul(weight, hn::Load(tag, left + at + term->left + p * next));
            sums[p] = hn::MulAdd(scaled, hn::Load(tag, right + at + term->right + p * next), sums[p]);
          }
        }
        HWY_UNROLL(4)
        for (ptrdiff_t p = 0; p < point_group; ++p) hn::Store(sums[p], tag, result + at + p * next);
      }
    }
  }

  Recurrences<T> recurrences_;
  Activation activation_;
  ptrdiff_t channels_;
  ptrdiff_t stride_;
  ptrdiff_t next_point_;
};

}  // namespace pdetrial::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
