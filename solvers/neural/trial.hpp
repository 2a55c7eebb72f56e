#pragma once

#include <cstdint>
#include <vector>

#include "problems/scales.hpp"
#include "solvers/method.hpp"

namespace pdetrial::neural {

using problems::Derivative;
using problems::Domain;
using problems::Expr;
using problems::Problem;

/// How a method imposes conditions: all by penalties, or built in where they can be, with this factor in time.
/// Time, t, runs from 0 to 1 here. The factor is squared where the initial rate is given too.
enum class Conditions : std::uint8_t {
  penalised,
  linear_in_time,       // t
  exponential_in_time,  // 1 - exp(-t)
  sigmoid_in_time,      // sigmoid(t / s) - 1/2, with s trained
};

inline Expr trained_scalar(int index) { return Expr::slot({"trained scalar"}, index); }

/// Each unknown as `lift + multiplier * network`.
struct Trial {
  std::vector<solvers::BuiltIn> forms;
  /// For each of the problem's conditions, whether every network meets it.
  std::vector<bool> built_in;
  /// How many trained numbers the forms have beside the network. They are `trained_scalar(0)` and so on, and start at
  /// zero.
  int scalars = 0;
  bool has_lift = false;

  /// The unknowns as expressions, in which `Expr::jet(k)` is the network's output k.
  [[nodiscard]] std::vector<Expr> functions() const;
};

/// On a box, builds in given values, and slopes where the value is given too, by transfinite Hermite interpolation.
/// Data that are not smooth, or that disagree where sides meet, would put their flaw inside the domain; such conditions
/// are left to penalties. A `given_lift` takes the place of the interpolation.
Trial make_trial(const Problem& problem, const problems::Scales& scales, Conditions conditions,
                 const std::vector<Expr>& given_lift = {});

}  // namespace pdetrial::neural
