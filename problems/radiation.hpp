#pragma once

#include <vector>

#include "problems/problem.hpp"

namespace pdetrial::problems {

struct SideTemperature {
  int side;
  Expr value;
};

/// A side that radiates, k T_n + s T^4 = ..., also has a root with T negative, which is as good to any solver and means
/// nothing. This writes T^3 |T| for T^4 there, which keeps the positive root alone. T may be an unknown plus a
/// constant. It leaves the problem as it is where a given value, the guess or the exact solution makes T negative.
std::vector<SideTemperature> keep_radiation_positive(Problem& problem, const std::vector<Expr>& exact);

}  // namespace pdetrial::problems
