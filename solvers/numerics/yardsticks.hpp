#pragma once

#include <optional>
#include <vector>

#include "problems/problem.hpp"

/// What an unknown's error is measured against.
namespace pdetrial::numerics {

/// Whether an unknown is a pressure: in a system, a constraint pins the constant that all else leaves free in it. It is
/// measured about its mean at each time, so that the place of the pin does not matter.
bool is_measured_about_its_mean(const problems::Problem& problem, int unknown);

/// For each unknown that is zero, the size that stands in for its own. `rms` are the answer's sizes, and `noise` how
/// far they may be off.
///
/// That size is the one in [scales]. Or else it is the least at which the unknown's terms would match the others' in
/// some equation; and, unless it is a pressure, no more than the largest unknown's.
std::vector<std::optional<double>> scales_of_zeros(const problems::Problem& problem, const Vector& rms,
                                                   const Vector& noise);

}  // namespace pdetrial::numerics
