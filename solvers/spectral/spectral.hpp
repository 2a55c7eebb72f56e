#pragma once

#include "solvers/method.hpp"

namespace pdetrial::spectral {

/// On boxes: waves and FFTs where `suits_waves` holds, and otherwise collocation at Chebyshev points along each axis,
/// or at even ones along a periodic one.
std::unique_ptr<solvers::Method> make_method();

}  // namespace pdetrial::spectral
