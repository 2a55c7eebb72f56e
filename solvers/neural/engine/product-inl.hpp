// The fused engine's one matrix product. Highway includes this file once for each instruction set.
#if defined(PDETRIAL_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PDETRIAL_PRODUCT_INL
#undef PDETRIAL_PRODUCT_INL
#else
#define PDETRIAL_PRODUCT_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace pdetrial::neural::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::ptrdiff_t;

template <class T>
constexpr int lanes = static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>()));

/// C = A B, or C += A B, where A may be stored transposed. The rows of B and C are `columns` long, a whole number of
/// vectors, and aligned. Entries of A are broadcast, so nothing is summed across lanes.
template <class T, bool transposed, bool accumulate>
struct Product {
  const T* a;
  ptrdiff_t a_stride;
  const T* b;
  T* c;
  ptrdiff_t rows;
  ptrdiff_t depth;
  ptrdiff_t columns;

  HWY_NOINLINE void operator()() const {
    for (ptrdiff_t column = 0; column < columns;) {
      const ptrdiff_t left = (columns - column) / lanes<T>;
      column += left == 1 ? panel<1>(column) : left == 2 || left == 4 ? panel<2>(column) : panel<3>(column);
    }
  }

 private:
  template <int vectors>
  HWY_INLINE ptrdiff_t panel(ptrdiff_t column) const {
    // As many sums as the registers hold, beside a row of B and a broadcast entry of A.
    constexpr int tallest = HWY_REGISTERS >= 32 || vectors == 1 ? 8 : vectors == 2 ? 6 : 4;
    ptrdiff_t row = 0;
    for (; row + tallest <= rows; row += tallest) block<tallest, vectors>(row, column);
    for (; row + 4 <= rows; row += 4) block<4, vectors>(row, column);
    for (; row + 2 <= rows; row += 2) block<2, vectors>(row, column);
    if (row < rows) block<1, vectors>(row, column);
    return ptrdiff_t{vectors} * lanes<T>;
  }

  template <int height, int vectors>
  HWY_INLINE void block(ptrdiff_t row, ptrdiff_t column) const {
    const hn::ScalableTag<T> tag;
    const ptrdiff_t stride = columns;
    const ptrdiff_t next_row = transposed ? 1 : a_stride;
    const ptrdiff_t next_k = transposed ? a_stride : 1;
    T* HWY_RESTRICT out = c + row * stride + column;
    const T* HWY_RESTRICT left = a + row * next_row;
    const T* HWY_RESTRICT right = b + column;
    hn::Vec<decltype(tag)>
        sums[height][vectors];  // NOLINT(modernize-avoid-c-arrays): vector types lose their attributes in std::array
    HWY_UNROLL(8)
    for (ptrdiff_t i = 0; i < height; ++i) {
      HWY_UNROLL(3)
      for (ptrdiff_t j = 0; j < vectors; ++j)
        sums[i][j] = accumulate ? hn::Load(tag, out + i * stride + j * lanes<T>) : hn::Zero(tag);
    }
    for (ptrdiff_t k = depth; k > 0; --k, left += next_k, right += stride) {
      HWY_UNROLL(8)
      for (ptrdiff_t i = 0; i < height; ++i) {
        const auto entry = hn::Set(tag, left[i * next_row]);
        HWY_UNROLL(3)
        for (ptrdiff_t j = 0; j < vectors; ++j)
          sums[i][j] = hn::MulAdd(entry, hn::Load(tag, right + j * lanes<T>), sums[i][j]);
      }
    }
    HWY_UNROLL(8)
    for (ptrdiff_t i = 0; i < height; ++i) {
      HWY_UNROLL(3)
      for (ptrdiff_t j = 0; j < vectors; ++j) hn::Store(sums[i][j], tag, out + i * stride + j * lanes<T>);
    }
  }
};

}  // namespace pdetrial::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
