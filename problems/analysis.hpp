#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "problems/problem.hpp"

/// What can be read off a problem's expressions.
namespace pdetrial::problems {

/// How many times a derivative runs along an axis.
int count_along(const Derivative& derivative, int axis);

/// The highest derivative of an unknown in space, or in time, over all equations.
int space_order(const Problem& problem, int unknown);
int time_order(const Problem& problem, int unknown);
/// The highest derivative in space of any unknown.
int space_order(const Problem& problem);

/// Whether the equations and all conditions are linear.
bool is_linear(const Problem& problem);
/// Whether adding a constant to the unknown leaves every equation and condition as it was. Constraints are ignored.
bool is_shift_invariant(const Problem& problem, int unknown);

/// A relation that gives one jet outright: `jet = value`.
struct Assignment {
  Expr jet;
  Expr value;
};
std::optional<Assignment> as_assignment(const Expr& residual);

/// The jet of highest order; among equals, that of the first unknown.
Expr leading_jet(const Expr& residual);

/// For each unknown, the index of the equation that governs it: the pairing with the highest derivatives.
std::vector<int> governing_equations(const Problem& problem);

/// An equation in one unknown as div(k grad u) + c u + g = 0, with the sign that it is written with.
struct Diffusion {
  /// k, along each axis.
  std::vector<Expr> conductivity;
  Expr reaction;
  Expr source;
};

/// For a linear, steady equation. Nothing where it has a drift, or any other derivative. Pieces are judged one by one.
std::optional<Diffusion> as_diffusion(const Expr& equation, const Domain& domain);

enum class Type : std::uint8_t { elliptic, parabolic, wave, transport, system, other };
/// The type of a scalar equation, from its principal part at sample points. `other` where that is unclear.
Type type_of(const Problem& problem);
std::string name_of(Type type);

/// "u_xx"
std::string name_of(const Expr& jet, const Problem& problem);

}  // namespace pdetrial::problems
