// A whole full-batch Adam step on the bare residual, as benchmarks/peers/step.py times it, and one Jacobian.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "problems/files/case_file.hpp"
#include "solvers/neural/optimisers/optimiser.hpp"

namespace {

using namespace pdetrial;
using namespace pdetrial::neural;

struct Work {
  std::string problem;
  int layers;
  int width;
  int points;
  Precision precision;
  /// A vector target of the fused engine, empty for the best, or "torch".
  std::string engine;
  bool jacobian = false;
};

void time_work(benchmark::State& state, const Work& work) {
  const Problem problem = problems::load_case(work.problem).problem;
  const Network network{problem.domain.axes, work.layers, work.width};
  const Trial bare{.forms = {{0, 1}}, .built_in = {}};
  const auto engine = work.engine == "torch" ? make_torch_engine(network, work.precision)
                                             : make_fused_engine(network, work.precision, work.engine);
  Objective objective({{.expressions = problem.equations}}, bare, network, *engine, true);
  // The peers use the same formulas, so that their losses can be held against this one.
  const Eigen::ArrayXXd multiples =
      Vector::LinSpaced(work.points, 1, work.points) * Eigen::RowVector2d(0.7548776662, 0.5698402910);
  objective.set_points(0, equally_weighted(multiples - multiples.floor()));
  Vector weights = Vector::NullaryExpr(
      network.size(), [&](Index i) { return std::sin(static_cast<double>(i * i)) / std::sqrt(work.width); });
  state.counters["first_loss"] = objective.value(weights);
  const auto adam = make_adam(1e-3);
  Matrix jacobian;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(work.jacobian ? objective.residuals_and_jacobian(weights, jacobian)[0]
                                           : adam->step(objective, weights, 0.02).loss);
  }
  // The forward, backward and weight products of the square layers, for the channels that are really carried.
  const double flops = 6.0 * work.points * compose(problem.equations, bare, network).channels.size() *
                       (work.layers - 1) * work.width * work.width;
  state.counters["flops"] = benchmark::Counter(flops, benchmark::Counter::kIsIterationInvariantRate);
}

void add(const Work& work) {
  const std::string name = fmt::format(
      "{}/{}/{}x{}/{}/{}/{}", work.jacobian ? "jacobian" : "step", work.problem, work.layers, work.width, work.points,
      work.precision == Precision::float32 ? "float32" : "float64", work.engine.empty() ? "fused" : work.engine);
  benchmark::RegisterBenchmark(name, time_work, work)->UseRealTime()->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool registered = [] {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    for (const char* problem : {"heat", "wave", "biharmonic"}) {
      for (const auto& [layers, width] : {std::pair(3, 32), {5, 96}}) {
        for (const int points : {625, 10'000}) add({problem, layers, width, points, precision, ""});
      }
    }
    for (const int points : {625, 10'000}) add({"heat", 3, 32, points, precision, "torch"});
    for (const std::string& target : vector_targets()) add({"heat", 4, 64, 2000, precision, target});
    for (const int width : {20, 50, 200}) add({"burgers", 3, width, 128, precision, ""});
  }
  for (const char* problem : {"heat", "biharmonic"}) add({problem, 2, 20, 1024, Precision::float64, "", true});
  return true;
}();

}  // namespace
