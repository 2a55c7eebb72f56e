// The library's calls within one process. python_calls.py times the same ones from Python.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/runs/evaluation.hpp"
#include "harness/runs/run.hpp"
#include "problems/files/case_file.hpp"
#include "problems/geometry/region.hpp"

namespace {

using namespace pdetrial;

harness::Run solve(const harness::PreparedCase& prepared, const harness::Method& method, double grid) {
  return execute(request_for(prepared.subject(), method, {.settings = {{"grid", grid}}}), prepared, method, {});
}

void time_solve(benchmark::State& state, const std::string& problem, const std::string& name) {
  const harness::PreparedCase prepared(problems::load_case(problem));
  const harness::Method method = harness::find_method(name);
  solve(prepared, method, 9);
  for ([[maybe_unused]] auto iteration : state) solve(prepared, method, 9);
}

void time_evaluate(benchmark::State& state, const std::string& name, const std::vector<std::string>& expressions) {
  const harness::PreparedCase prepared(problems::load_case("poisson-sine"));
  const harness::Run run = solve(prepared, harness::find_method(name), 33);
  Random random(0);
  const Matrix points = sample(problems::Region(prepared.subject().problem.domain), 1'000'000, random);
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(harness::evaluate_solution(prepared.subject(), *run.solution, points, expressions));
}

[[maybe_unused]] const bool registered = [] {
  const auto add = [](const std::string& name, auto function, const auto&... arguments) {
    benchmark::RegisterBenchmark("library/" + name, function, arguments...)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  };
  for (const char* method : {"fdm", "fem"}) {
    for (const char* problem : {"heat", "poisson-sine"})
      add(fmt::format("solve/{}/{}", problem, method), time_solve, problem, method);
  }
  for (const char* method : {"fdm", "fem", "spectral", "nangs"}) {
    add(fmt::format("evaluate/{}/u", method), time_evaluate, method, std::vector<std::string>{"u"});
    add(fmt::format("evaluate/{}/u*u_x", method), time_evaluate, method, std::vector<std::string>{"u*u_x"});
  }
  return true;
}();

}  // namespace
