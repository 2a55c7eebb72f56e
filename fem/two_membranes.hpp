#pragma once

#include <optional>

#include "problems/problem.hpp"

namespace pdetrial::fem {

/// A plate with a simply supported edge on a convex polygon, as two equations of second order: in the deflection u, and
/// in m = lap(u), the second unknown. Nothing for any other problem, or for a polygon whose corners are all right
/// angles or sharper.
///
/// At a blunt corner the slope of u must vanish, but it does so within a distance that no mesh reaches. Elements for
/// the fourth-order form then approach another plate's answer. The pair has no such trouble. At a re-entrant corner it
/// is the pair that solves another problem.
std::optional<problems::Problem> as_two_membranes(const problems::Problem& problem);

}  // namespace pdetrial::fem
