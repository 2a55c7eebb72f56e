#pragma once

#include <optional>
#include <vector>

#include "solvers/method.hpp"

/// What `fdm` and `fem` both read off a problem before they discretise it.
namespace pdetrial::numerics {

using problems::Derivative;
using problems::Domain;
using problems::Expr;
using problems::Problem;

/// The highest derivative in space that an expression has of any unknown; -1 with none.
int space_order_of(const Expr& e, const Domain& domain);

/// The derivative of `e` by an unknown's derivative of this order along `normal`, and of `time_order` in time.
Expr along_normal(const Expr& e, int unknown, int order, const std::vector<Expr>& normal, int time_order = 0);

/// A side's conditions by the unknown that each settles, lowest order first.
std::vector<std::vector<Expr>> conditions_by_unknown(const Problem& problem, int side);

/// Whether an unknown is absent from the equation that governs it, as a pressure is from the continuity equation.
bool is_multiplier(const Problem& problem, int unknown);

/// Whether the unknowns choose between pieces of an equation or a condition.
bool switches_with_the_unknowns(const Problem& problem);

/// An equation as `rest + sum of factor * diff(flux, axis)`, where no part has a `diff` left.
struct DivergenceForm {
  struct Term {
    Expr factor;
    Expr flux;
    int axis;
  };
  std::vector<Term> terms;
  Expr rest;
};
/// Keeps each `diff` in space of a flux of at most first order whose factor depends on position alone, and expands the
/// others. Unsupported where that would differentiate a jump.
DivergenceForm divergence_form(const Expr& equation, const Domain& domain);

/// The coefficient of an unknown's slope along an axis, but for what comes from a conductivity that varies.
Expr velocity_in(const DivergenceForm& form, int unknown, int axis, const Domain& domain);

/// An unknown's governing equation, times `sign`, is u_t + velocity·∇u - diffusivity·∇∇u + ..., axis by axis.
struct Convection {
  double sign;
  std::vector<Expr> velocity;
  std::vector<Expr> diffusivity;
};
/// Nothing where the equation has no such form, or no velocity.
std::optional<Convection> convection_of(const Problem& problem, int unknown);

}  // namespace pdetrial::numerics
