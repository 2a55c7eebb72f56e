// The survey's three libraries, reimplemented: each with its own conditions, points and choice of result.
#include "solvers/neural/methods/recipes.hpp"

namespace pdetrial::neural {

Recipe pydens() {
  return {.name = "pydens",
          .summary = "PyDEns's method: conditions built in, fresh random points",
          .conditions = Conditions::sigmoid_in_time,
          .sampler = random_points,
          .fresh_points = true};
}

Recipe neurodiffeq() {
  return {
      .name = "neurodiffeq",
      .summary = "NeuroDiffEq's method: conditions built in, a jittered grid, the best network on validation points",
      .conditions = Conditions::exponential_in_time,
      .sampler = jittered_grid_points,
      .fresh_points = true,
      .validation = gauss_points};
}

Recipe nangs() {
  return {.name = "nangs",
          .summary = "Nangs's method: a penalty for each condition, on a fixed mesh",
          .sampler = split_grid_points};
}

}  // namespace pdetrial::neural
