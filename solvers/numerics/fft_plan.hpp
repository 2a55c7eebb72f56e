#pragma once

#include <fftw3.h>

#include <functional>
#include <memory>
#include <type_traits>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

struct FftPlanDeleter {
  void operator()(fftw_plan plan) const;
};
using FftPlan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, FftPlanDeleter>;

/// Calls `make` for a transform of `size` points, under the lock that FFTW's planner needs, and with threads if it is
/// large. Plan with FFTW_ESTIMATE, so that every run rounds alike.
FftPlan plan_fft(Index size, const std::function<fftw_plan()>& make);

}  // namespace pdetrial::numerics
