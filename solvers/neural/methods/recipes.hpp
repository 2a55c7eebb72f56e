#pragma once

#include "solvers/neural/recipe.hpp"

/// The built-in neural methods. A plug-in may start from any of them.
namespace pdetrial::neural {

Recipe pydens();
Recipe neurodiffeq();
Recipe nangs();
Recipe meshfree();
Recipe gauss_newton();
Recipe pinn();
Recipe pinn_rar();
Recipe dgm();
Recipe deep_ritz();
Recipe random_features();

}  // namespace pdetrial::neural
