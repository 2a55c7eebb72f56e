#include <omp.h>

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>

#include "solvers/neural/engine/engine.hpp"
#include "solvers/neural/engine/inputs.hpp"
#include "solvers/neural/engine/recurrences.hpp"

// clang-format off
#define HWY_TARGET_INCLUDE "solvers/neural/engine/fused_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "solvers/neural/engine/tile-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pdetrial::neural::HWY_NAMESPACE {
namespace {

template <class T>
class FusedEngine final : public Engine {
 public:
  explicit FusedEngine(Network network)
      : network_(std::move(network)), layout_{network_}, weights_(layout_.size()), transposed_(layout_.size()) {}

  void forward(std::span<const double> weights, std::span<const Pass> passes) override {
    run(weights, false,
        [&](Worker& worker) { for_each_tile(worker, passes, [](Tile<T>&, const Pass&, ptrdiff_t, ptrdiff_t) {}); });
  }

  void gradient(std::span<const double> weights, std::span<const Pass> passes, std::span<double> gradient) override {
    run(weights, true, [&](Worker& worker) {
      worker.gradients.assign(layout_.size(), 0);
      for_each_tile(worker, passes, [&](Tile<T>& tile, const Pass&, ptrdiff_t, ptrdiff_t) {
        tile.add_gradient(weights_.data(), transposed_.data(), worker.gradients.data());
      });
      const int threads = omp_get_num_threads();
#pragma omp barrier
#pragma omp for schedule(static) nowait
      for (ptrdiff_t row = 0; row <= layout_.rows; ++row) {
        unpack_row<false>(workers_[0].gradients.data(), row, gradient.data());
        for (int thread = 1; thread < threads; ++thread)
          unpack_row<true>(workers_[thread].gradients.data(), row, gradient.data());
      }
    });
  }

  void jacobian(std::span<const double> weights, std::span<const Pass> passes, Eigen::Ref<Matrix> jacobian) override {
    const ptrdiff_t next = layout_.output_biases() + (network_.outputs + lanes<T>) / lanes<T> * lanes<T>;
    run(weights, true, [&](Worker& worker) {
      ptrdiff_t column = 0;
      for (const Pass& one : passes) {
        for_each_tile(worker, {&one, 1}, [&](Tile<T>& tile, const Pass& pass, ptrdiff_t first, ptrdiff_t count) {
          worker.gradients.resize(std::max<std::size_t>(worker.gradients.size(), count * next));
          for (ptrdiff_t seed = 0; seed < pass.seeds; ++seed) {
            tile.write_gradients(weights_.data(), transposed_.data(), seed, worker.gradients.data(), next);
            for (ptrdiff_t point = 0; point < count; ++point) {
              double* out = jacobian.col(column + (first + point) * pass.seeds + seed).data();
              for (ptrdiff_t row = 0; row <= layout_.rows; ++row)
                unpack_row<false>(worker.gradients.data() + point * next, row, out);
            }
          }
        });
        column += std::ssize(one.rows) * one.seeds;
      }
    });
  }

 private:
  struct Worker {
    std::map<std::vector<Channels::Sum>, Tile<T>> tiles;
    hwy::AlignedVector<T> gradients;
  };

  /// After the padded rows come the output biases, as one more.
  [[nodiscard]] ptrdiff_t length_of(ptrdiff_t row) const {
    return row < layout_.rows ? layout_.width : network_.outputs;
  }

  template <bool accumulate>
  void unpack_row(const T* packed, ptrdiff_t row, double* flat) const {
    const T* HWY_RESTRICT from = packed + row * layout_.stride;
    double* HWY_RESTRICT to = flat + row * layout_.width;
    for (ptrdiff_t i = 0, length = length_of(row); i < length; ++i) to[i] = accumulate ? to[i] + from[i] : from[i];
  }

  void pack_row(const double* flat, ptrdiff_t row, bool transpose) {
    const ptrdiff_t width = layout_.width;
    T* HWY_RESTRICT to = weights_.data() + row * layout_.stride;
    for (ptrdiff_t i = 0, length = length_of(row); i < length; ++i) to[i] = static_cast<T>(flat[row * width + i]);
    // The backward pass needs the square matrices transposed.
    const ptrdiff_t unit = (row - layout_.first_row(1)) % (width + 1);
    if (!transpose || row < layout_.first_row(1) || row >= layout_.first_row(network_.layers) || unit == width) return;
    const double* column = flat + (row - unit) * width + unit;
    to = transposed_.data() + row * layout_.stride;
    for (ptrdiff_t i = 0; i < width; ++i) to[i] = static_cast<T>(column[i * width]);
  }

  /// Packs the weights, then calls `work` on each thread.
  template <class Work>
  void run(std::span<const double> weights, bool backward, const Work& work) {
    workers_.resize(std::max<std::size_t>(workers_.size(), omp_get_max_threads()));
#pragma omp parallel
    {
#pragma omp for schedule(static)
      for (ptrdiff_t row = 0; row <= layout_.rows; ++row) pack_row(weights.data(), row, backward);
      work(workers_[omp_get_thread_num()]);
    }
  }

  /// Each thread takes an equal share of each pass, so that sums come out the same every time.
  template <class Use>
  void for_each_tile(Worker& worker, std::span<const Pass> passes, const Use& use) {
    for (const Pass& pass : passes) {
      Tile<T>& tile = worker.tiles.try_emplace(pass.channels.sums(), layout_, pass.channels).first->second;
      const ptrdiff_t groups = (std::ssize(pass.rows) + point_group - 1) / point_group;
      const auto share = [&](ptrdiff_t thread) {
        return std::min(std::ssize(pass.rows), groups * thread / omp_get_num_threads() * point_group);
      };
      const ptrdiff_t end = share(omp_get_thread_num() + 1);
      for (ptrdiff_t first = share(omp_get_thread_num()); first < end; first += tile.capacity()) {
        const ptrdiff_t count = std::min(tile.capacity(), end - first);
        tile.forward(weights_.data(), pass, first, count);
        use(tile, pass, first, count);
      }
    }
  }

  Network network_;
  Layout<T> layout_;
  hwy::AlignedVector<T> weights_;
  hwy::AlignedVector<T> transposed_;
  std::deque<Worker> workers_;
};

std::unique_ptr<Engine> make_engine(const Network& network, Precision precision) {
  if (precision == Precision::float32) return std::make_unique<FusedEngine<float>>(network);
  return std::make_unique<FusedEngine<double>>(network);
}

}  // namespace
}  // namespace pdetrial::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pdetrial::neural {

HWY_EXPORT(make_engine);

std::vector<std::string> vector_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

std::unique_ptr<Engine> make_fused_engine(const Network& network, Precision precision, const std::string& target) {
  for (const std::int64_t candidate : hwy::SupportedAndGeneratedTargets()) {
    if (!target.empty() && target != hwy::TargetName(candidate)) continue;
    hwy::ChosenTarget chosen;
    chosen.Update(candidate);
    return HWY_DISPATCH_TABLE(make_engine)[chosen.GetIndex()](network, precision);
  }
  throw std::invalid_argument("this processor does not run the vector target " + target);
}

}  // namespace pdetrial::neural
#endif
