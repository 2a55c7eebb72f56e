#include "solvers/numerics/fft_plan.hpp"

#include <omp.h>

#include <mutex>

namespace pdetrial::numerics {
namespace {

/// FFTW's planner belongs to the process, and runs may be on several threads.
std::mutex planner;

}  // namespace

void FftPlanDeleter::operator()(fftw_plan plan) const {
  const std::scoped_lock lock(planner);
  fftw_destroy_plan(plan);
  // A repeat then plans from nothing too. fftw_cleanup would drop the threaded plans for good.
  fftw_forget_wisdom();
}

FftPlan plan_fft(Index size, const std::function<fftw_plan()>& make) {
  constexpr Index fewest_for_threads = 30'000;
  const std::scoped_lock lock(planner);
  fftw_init_threads();
  fftw_plan_with_nthreads(size >= fewest_for_threads ? omp_get_max_threads() : 1);
  return FftPlan(make());
}

}  // namespace pdetrial::numerics
