// The machine's peak: independent fused multiply-adds on registers, on every thread.
#include <benchmark/benchmark.h>
#include <hwy/nanobenchmark.h>

// clang-format off
#define HWY_TARGET_INCLUDE "benchmarks/peak_benchmark.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace peak::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns the operations done, in float32.
double multiply_add() {
  constexpr int chains = HWY_REGISTERS >= 32 ? 24 : 12;
  constexpr int rounds = 1'000'000;
  const hn::ScalableTag<float> tag;
  const auto half = hn::Set(tag, 0.5F * static_cast<float>(hwy::Unpredictable1()));
  hn::Vec<decltype(tag)> sums[chains];
  for (int i = 0; i < chains; ++i) sums[i] = hn::Iota(tag, i);
  for (int round = 0; round < rounds; ++round) {
    HWY_UNROLL(24)
    for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  float total = 0;
  HWY_UNROLL(24)
  for (const auto& sum : sums) total += hn::ReduceSum(tag, sum);
  benchmark::DoNotOptimize(total);
  return 2.0 * chains * rounds * static_cast<double>(hn::Lanes(tag));
}

}  // namespace
}  // namespace peak::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peak {

HWY_EXPORT(multiply_add);

static void float32(benchmark::State& state) {
  double flops = 0;
  for ([[maybe_unused]] auto iteration : state) {
#pragma omp parallel reduction(+ : flops)
    flops += HWY_DYNAMIC_DISPATCH(multiply_add)();
  }
  state.counters["flops"] = benchmark::Counter(flops, benchmark::Counter::kIsRate);
}
BENCHMARK(float32)->Name("peak/float32")->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace peak
#endif
