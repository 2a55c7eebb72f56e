#pragma once

#include <optional>
#include <vector>

#include "core/observer.hpp"
#include "problems/problem.hpp"

/// What only solving shows about a steady problem.
namespace pdetrial::harness {

/// Whether a linear problem without its data has a solution other than zero, to eight digits of its coefficients. With
/// its data it then has no solution, or many.
bool is_resonant(const problems::Problem& problem, const Observer& observer);

/// Constants that solve a nonlinear problem, but that any small disturbance moves away from, once the equations are
/// given the derivative in time that makes them diffuse.
struct UnstableRoot {
  std::vector<double> values;
  /// By unknown, where a disturbance upwards ends; empty if it ends nowhere.
  std::map<int, problems::Expr> settled;
};
std::optional<UnstableRoot> unstable_trivial_root(const problems::Problem& problem, const Observer& observer);

}  // namespace pdetrial::harness
