// The library as a caller in C++ sees it.
#include <omp.h>

#include <future>
#include <thread>

#include "harness/runs/evaluation.hpp"
#include "harness/studies/single_run.hpp"
#include "harness/studies/study_run.hpp"
#include "problems/symbolic/calculus.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::harness;
using namespace pdetrial::tests;

namespace {

/// Asks for a stop once it has been asked this often.
Observer stopping_after(int looks) {
  return {.wants_to_stop = [left = std::make_shared<int>(looks)] { return --*left < 0; }};
}

}  // namespace

TEST_CASE("a run gives its record and its solution, and leaves the threads as they were") {
  const problems::Case wave = problems::load_case("wave", {{"c", 1}});
  const int threads = omp_get_max_threads();
  const auto [record, solution] =
      run(wave, find_method("spectral"), {.settings = {{"threads", 1.0}, {"time_steps", 200.0}}});
  CHECK(omp_get_max_threads() == threads);
  CHECK(record.machine.threads == 1);
  CHECK(record.error.relative_l2 < 1e-7);
  const Matrix point{{0.3, 0.4}};
  const Matrix values = evaluate_solution(wave, *solution, point, {"u", "c*u_x + x", "u_tt - c^2*diff(u_x, x)"});
  CHECK_THAT(values(0), WithinAbs(evaluate(wave.exact[0], point)[0], 1e-6));
  CHECK_THAT(values(1), WithinAbs(evaluate(differentiate(wave.exact[0], 0), point)[0] + 0.3, 1e-6));
  CHECK_THAT(values(2), WithinAbs(0, 1e-4));
}

TEST_CASE("every kind of work can be cancelled") {
  const auto [problem, method, settings] = GENERATE(table<std::string, std::string, Settings>(
      {{"heat", "fem", {{"time_steps", 1e5}}},
       {"kovasznay", "fem", {}},
       {"heat", "pinn", {{"steps", 1e9}}},
       {"equation = '-u_xx = exp(x) + 0.7319'\nguess = 'x'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'",
        "dgm",
        {{"steps", 1e9}}}}));
  CHECK_THROWS_AS(run(case_named(problem), find_method(method), {.settings = settings}, stopping_after(3)), Cancelled);
}

TEST_CASE("a cancelled reference is computed whole the next time") {
  // A number that no cache has seen.
  const std::string source = fmt::format("{}", 1 + std::random_device()() / 1e10);
  const PreparedCase prepared(
      case_named("equation = '-u_xx = " + source + "'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'"));
  CHECK_THROWS_AS(solve(prepared, find_method("fem"), {}, stopping_after(0)), Cancelled);
  CHECK_FALSE(prepared.has_scorer());
  CHECK(solve(prepared, find_method("fem"), {}).record.error.relative_l2 < 1e-10);
}

TEST_CASE("a cancelled study keeps its finished runs, and tells only the calling thread") {
  const Workspace here;
  const TextFile study{
      .path = "s.toml",
      .text = "problems = ['heat']\n[[methods]]\nmethod = 'fdm'\n[[methods]]\nmethod = 'nangs'\nsteps = 1000000000"};
  std::set<std::thread::id> threads;
  bool one_is_done = false;
  const Observer observer{.on_notice = [&](const std::string&) { threads.insert(std::this_thread::get_id()); },
                          .on_progress =
                              [&](double, const std::string& activity) {
                                threads.insert(std::this_thread::get_id());
                                one_is_done = activity.starts_with("1/2");
                              },
                          .wants_to_stop = [&] { return one_is_done; }};
  const StudyOutcome outcome = run_study(study, {.out = here / "out"}, observer);
  CHECK(outcome.left == 1);
  CHECK(outcome.results.records.size() == 1);
  CHECK(threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("runs on several threads give the numbers that they give alone") {
  const auto [problem, method, settings] =
      GENERATE(table<std::string, std::string, Settings>({{"poisson-sine", "fdm", {}},
                                                          {"l-shape", "fem", {}},
                                                          {"heat", "nangs", {{"steps", 100.0}}},
                                                          {"heat", "dgm", {{"steps", 5.0}}}}));
  const auto error = [&] {
    return run(problems::load_case(problem), find_method(method), {.settings = settings}).record.error.relative_l2;
  };
  const std::optional<double> alone = error();
  REQUIRE(alone);
  std::vector<std::future<std::optional<double>>> together;
  for (int i = 0; i < 4; ++i) together.push_back(std::async(std::launch::async, error));
  for (auto& result : together) CHECK(result.get() == alone);
}
