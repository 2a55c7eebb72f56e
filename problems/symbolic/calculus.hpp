#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// Calls `visit` once on each distinct subexpression, operands first.
void for_each_node(const std::vector<Expr>& roots, const std::function<void(const Expr&)>& visit);

/// The distinct subexpressions of one kind, ordered by trace, index, order and derivative.
std::vector<Expr> find_all(const std::vector<Expr>& roots, Op op);
inline std::vector<Expr> jets_of(const Expr& e) { return find_all({e}, Op::jet); }

/// The largest subexpressions with no leaf that `varies`, constants aside: what can be computed ahead of the rest.
std::vector<Expr> fixed_parts(const std::vector<Expr>& roots, const std::function<bool(const Expr&)>& varies);

/// Replaces, from the top down, each subexpression for which `rule` has a replacement.
Expr rewrite(const Expr& e, const std::function<std::optional<Expr>(const Expr&)>& rule);
Expr substitute(const Expr& e, const std::map<Expr, Expr>& replacements);
/// Puts `functions[k]` in place of unknown k, and its derivatives in place of the unknown's.
Expr with_unknowns(const Expr& e, const std::vector<Expr>& functions);
/// What is left when every unknown is zero.
Expr without_unknowns(const Expr& e);

/// The derivative by one subexpression, with every other axis, jet, slot and `diff` held fixed.
Expr partial(const Expr& e, const Expr& variable);
/// The total derivative along an axis: u becomes u_x. A piecewise value is differentiated piece by piece.
Expr differentiate(const Expr& e, int axis);
Expr differentiate(const Expr& e, const Derivative& derivative);
/// The strong form: every `diff` is carried out.
Expr expand(const Expr& e);
/// Whether `expand` would lose a point source, by differentiating something that may jump.
bool differentiates_a_jump(const Expr& e);

bool depends_on(const Expr& e, const Expr& variable);
/// Whether `e` is affine in the jets.
bool is_linear(const Expr& e);
/// The highest order among the jets; -1 with none.
int order_of(const Expr& e);

}  // namespace pdetrial::problems
