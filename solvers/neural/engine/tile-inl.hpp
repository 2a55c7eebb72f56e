// One thread's trip through the network for a few points. Highway includes this file once for each instruction set.
#if defined(PDETRIAL_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PDETRIAL_TILE_INL
#undef PDETRIAL_TILE_INL
#else
#define PDETRIAL_TILE_INL
#endif

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "solvers/neural/engine/engine.hpp"
#include "solvers/neural/engine/inputs.hpp"
#include "solvers/neural/engine/units-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pdetrial::neural::HWY_NAMESPACE {

/// The weights as rows of `width` numbers, each padded to `stride`, a whole number of vectors. In the flat vector the
/// same rows follow each other unpadded, and then come the output biases.
template <class T>
struct Layout {
  const Network& network;
  ptrdiff_t inputs = network.inputs();
  ptrdiff_t width = network.width;
  ptrdiff_t stride = (width + lanes<T> - 1) / lanes<T> * lanes<T>;
  ptrdiff_t rows = first_row(network.layers) + network.outputs;

  [[nodiscard]] ptrdiff_t fan_in(int layer) const { return layer == 0 ? inputs : width; }
  [[nodiscard]] ptrdiff_t first_row(int layer) const { return layer == 0 ? 0 : inputs + 1 + (layer - 1) * (width + 1); }
  [[nodiscard]] ptrdiff_t weights(int layer) const { return first_row(layer) * stride; }
  [[nodiscard]] ptrdiff_t biases(int layer) const { return (first_row(layer + 1) - 1) * stride; }
  [[nodiscard]] ptrdiff_t output_biases() const { return rows * stride; }
  [[nodiscard]] ptrdiff_t size() const { return output_biases() + network.outputs; }
};

/// Buffers laid out as [point][channel][unit], which stay in cache from the inputs to the gradient.
template <class T>
class Tile {
 public:
  Tile(const Layout<T>& layout, const Channels& channels)
      : layout_(layout),
        layers_(layout.network.layers),
        outputs_(layout.network.outputs),
        stride_(layout.stride),
        channels_(channels.size()),
        capacity_(channels_ <= 2               ? 32
                  : channels_ <= 6             ? 16
                  : sizeof(T) * stride_ <= 128 ? 8
                                               : 4),
        buffer_size_(capacity_ * channels_ * stride_),
        input_channels_(layout.network, channels),
        units_(channels, layout.network.activation, static_cast<int>(stride_)),
        inputs_(capacity_ * channels_ * layout.inputs),
        buffers_((2 * layers_ + 2) * buffer_size_),
        results_(capacity_, outputs_ * channels_) {}

  [[nodiscard]] ptrdiff_t capacity() const { return capacity_; }

  /// Takes `count` of the pass's points through the network and its head.
  void forward(const T* weights, const Pass& pass, ptrdiff_t first, ptrdiff_t count) {
    count_ = count;
    padded_ = (count + point_group - 1) / point_group * point_group;
    input_channels_.fill(pass.table, pass.rows.subspan(first, count), inputs_.data());
    for (int layer = 0; layer < layers_; ++layer) {
      Product<T, false, false>{below(layer), below_stride(layer), weights + layout_.weights(layer),
                               scratch(0),   padded_ * channels_, layout_.fan_in(layer),
                               stride_}();
      units_.forward(padded_, scratch(0), weights + layout_.biases(layer), values(layer), slopes(layer));
    }
    for (ptrdiff_t output = 0; output < outputs_; ++output) {
      const T* row_weights = weights + layout_.weights(layers_) + output * stride_;
      const T* row = values(layers_ - 1);
      for (ptrdiff_t point = 0; point < count; ++point) {
        double* result = &results_(point, output * channels_);
        for (ptrdiff_t channel = 0; channel < channels_; ++channel, row += stride_) {
          auto sum = hn::Zero(tag);
          for (ptrdiff_t unit = 0; unit < stride_; unit += lanes<T>)
            sum = hn::MulAdd(hn::Load(tag, row + unit), hn::Load(tag, row_weights + unit), sum);
          result[channel * capacity_] = hn::ReduceSum(tag, sum);
        }
        *result += weights[layout_.output_biases() + output];
      }
    }
    head_slopes_.resize(capacity_, pass.seeds * results_.cols());
    pass.head(first, results_.topRows(count), head_slopes_.topRows(count));
  }

  /// Adds the gradient of one of the head's functions, summed over the points, to `gradient`.
  void add_gradient(const T* weights, const T* transposed, T* gradient) {
    backward(weights, transposed, 0,
             [&](int layer, const T* by_z) { to_weights<true>(layer, by_z, 0, count_, gradient); });
  }

  /// Writes each point's own gradient, `next` apart.
  void write_gradients(const T* weights, const T* transposed, ptrdiff_t seed, T* gradients, ptrdiff_t next) {
    backward(weights, transposed, seed, [&](int layer, const T* by_z) {
      for (ptrdiff_t point = 0; point < count_; ++point)
        to_weights<false>(layer, by_z, point, 1, gradients + point * next);
    });
  }

 private:
  static constexpr hn::ScalableTag<T> tag{};

  T* values(int layer) { return buffers_.data() + 2 * layer * buffer_size_; }
  T* slopes(int layer) { return values(layer) + buffer_size_; }
  T* scratch(int which) { return values(layers_) + which * buffer_size_; }
  const T* below(int layer) { return layer == 0 ? inputs_.data() : values(layer - 1); }
  [[nodiscard]] ptrdiff_t below_stride(int layer) const { return layer == 0 ? layout_.inputs : stride_; }

  /// Calls `use(layer, derivatives by its sums)` from the output layer down.
  template <class Use>
  void backward(const T* weights, const T* transposed, ptrdiff_t seed, const Use& use) {
    const ptrdiff_t rows = padded_ * channels_;
    by_outputs_.assign(rows * outputs_, 0);
    for (ptrdiff_t output = 0; output < outputs_; ++output) {
      for (ptrdiff_t channel = 0; channel < channels_; ++channel) {
        const double* column = &head_slopes_(0, (seed * outputs_ + output) * channels_ + channel);
        for (ptrdiff_t point = 0; point < count_; ++point)
          by_outputs_[(point * channels_ + channel) * outputs_ + output] = static_cast<T>(column[point]);
      }
    }
    use(layers_, by_outputs_.data());
    Product<T, false, false>{by_outputs_.data(), outputs_, weights + layout_.weights(layers_), scratch(0), rows,
                             outputs_,           stride_}();
    for (int layer = layers_ - 1; layer >= 0; --layer) {
      units_.backward(padded_, scratch(0), slopes(layer), scratch(1));
      use(layer, scratch(1));
      if (layer > 0)
        Product<T, false, false>{scratch(1),    stride_, transposed + layout_.weights(layer), scratch(0), rows,
                                 layout_.width, stride_}();
    }
  }

  /// A layer's part of the gradient from some of the points.
  template <bool accumulate>
  void to_weights(int layer, const T* by_z, ptrdiff_t first, ptrdiff_t count, T* gradient) {
    const ptrdiff_t row = first * channels_;
    const ptrdiff_t rows = count * channels_;
    T* const by_weights = gradient + layout_.weights(layer);
    if (layer == layers_) {
      Product<T, true, accumulate>{
          by_z + row * outputs_, outputs_, below(layer) + row * stride_, by_weights, outputs_, rows, stride_}();
      for (ptrdiff_t output = 0; output < outputs_; ++output) {
        T sum = accumulate ? gradient[layout_.output_biases() + output] : 0;
        for (ptrdiff_t point = first; point < first + count; ++point)
          sum += by_z[point * channels_ * outputs_ + output];
        gradient[layout_.output_biases() + output] = sum;
      }
      return;
    }
    Product<T, true, accumulate>{below(layer) + row * below_stride(layer),
                                 below_stride(layer),
                                 by_z + row * stride_,
                                 by_weights,
                                 layout_.fan_in(layer),
                                 rows,
                                 stride_}();
    T* const by_biases = gradient + layout_.biases(layer);
    for (ptrdiff_t unit = 0; unit < stride_; unit += lanes<T>) {
      auto sum = accumulate ? hn::Load(tag, by_biases + unit) : hn::Zero(tag);
      for (ptrdiff_t point = first; point < first + count; ++point)
        sum = hn::Add(sum, hn::Load(tag, by_z + point * channels_ * stride_ + unit));
      hn::Store(sum, tag, by_biases + unit);
    }
  }

  const Layout<T>& layout_;
  int layers_;
  ptrdiff_t outputs_;
  ptrdiff_t stride_;
  ptrdiff_t channels_;
  ptrdiff_t capacity_;
  ptrdiff_t buffer_size_;
  InputChannels input_channels_;
  Units<T> units_;
  hwy::AlignedVector<T> inputs_;
  hwy::AlignedVector<T> buffers_;
  hwy::AlignedVector<T> by_outputs_;
  Matrix results_;
  Matrix head_slopes_;
  ptrdiff_t count_ = 0;
  ptrdiff_t padded_ = 0;
};

}  // namespace pdetrial::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
