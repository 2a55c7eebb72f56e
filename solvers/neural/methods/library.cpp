#include "solvers/neural/methods/recipes.hpp"
#include "solvers/plugin.hpp"

PDETRIAL_PLUGIN(methods) {
  using namespace pdetrial::neural;
  for (const auto recipe :
       {pydens, neurodiffeq, nangs, meshfree, gauss_newton, pinn, pinn_rar, dgm, deep_ritz, random_features}) {
    methods.push_back(make_method(recipe()));
  }
}
