#pragma once

#include "solvers/method.hpp"

namespace pdetrial::harness {

/// Derivatives of a solution that gives only values, by differences of fourth order with steps of this share of each
/// axis. They keep within the domain's bounds. The result is as that of `Solution::evaluate`.
Matrix differenced(const solvers::Solution& solution, const problems::Problem& problem, const Matrix& points,
                   const std::vector<problems::Expr>& jets, double step_share);

}  // namespace pdetrial::harness
