#pragma once

#include <memory>

#include "solvers/method.hpp"

namespace pdetrial::numerics {

/// Adds what is the same for every classical method to one that discretises space: it solves a problem in t alone, and
/// hands on any other as `with_fluxes_substituted` and `with_latent_heats` have it.
std::unique_ptr<solvers::Method> as_classical_method(std::unique_ptr<solvers::Method> in_space);

}  // namespace pdetrial::numerics
