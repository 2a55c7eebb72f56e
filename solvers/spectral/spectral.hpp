#pragma once

#include "solvers/method.hpp"

namespace pdetrial::spectral {

/// Collocation on boxes: Chebyshev points along each axis, or Fourier points along a periodic one.
std::unique_ptr<solvers::Method> make_method();

}  // namespace pdetrial::spectral
