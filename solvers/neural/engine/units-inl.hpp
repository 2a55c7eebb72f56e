// The fused engine's activation functions, on channels. Highway includes this file once for each instruction set.
#if defined(PDETRIAL_UNITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PDETRIAL_UNITS_INL
#undef PDETRIAL_UNITS_INL
#else
#define PDETRIAL_UNITS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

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
    for (ptrdiff_t point = 0; point < points; ++point) {
      for (ptrdiff_t unit = 0; unit < stride_; unit += lanes<T>) {
        const ptrdiff_t at = point * next_point_ + unit;
        activate(hn::Add(hn::Load(tag, z + at), hn::Load(tag, bias + unit)), a + at, s + at);
      }
    }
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

  HWY_INLINE void activate(V z, T* a, T* s) const {
    const V one = hn::Set(tag, 1);
    const V limit = hn::Set(tag, 80);  // exp stays finite, and the unit is flat to the last bit
    V value;
    V slope;
    if (activation_ == Activation::tanh) {
      value = hn::Sub(one, hn::Div(hn::Set(tag, 2), hn::Add(one, hn::Exp(tag, hn::Min(limit, hn::Add(z, z))))));
      slope = hn::NegMulAdd(value, value, one);
    } else if (activation_ == Activation::sigmoid) {
      value = hn::Div(one, hn::Add(one, hn::Exp(tag, hn::Min(limit, hn::Neg(z)))));
      slope = hn::NegMulAdd(value, value, value);
    } else {
      hn::SinCos(tag, z, value, slope);
    }
    hn::Store(value, tag, a);
    hn::Store(slope, tag, s);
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
        V sums[point_group];  // NOLINT(modernize-avoid-c-arrays)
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
