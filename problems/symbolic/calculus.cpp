#include "problems/symbolic/calculus.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"

namespace pdetrial::problems {
namespace {

constexpr std::size_t max_nodes = 500'000;

void require_few(std::size_t nodes) {
  if (nodes > max_nodes) throw InputError("the expression grows past {} operations", max_nodes);
}

/// Computes `step(node, recurse)` once for each distinct node that it reaches.
template <class Step>
Expr memoised(const Expr& root, const Step& step) {
  std::unordered_map<std::uint64_t, Expr> done;
  const std::function<Expr(const Expr&)> recurse = [&](const Expr& e) {
    if (const auto found = done.find(e.id()); found != done.end()) return found->second;
    require_few(done.size());
    return done.emplace(e.id(), step(e, recurse)).first->second;
  };
  return recurse(root);
}

/// The derivative of `e` by its operand number `operand`.
Expr slope(const Expr& e, int operand) {
  const Expr& a = e[0];
  const Expr& b = e.operands().back();
  const bool first = operand == 0;
  // clang-format off
  switch (e.op()) {
    case Op::add:      return 1;
    case Op::subtract: return first ? 1 : -1;
    case Op::multiply: return first ? b : a;
    case Op::divide:   return first ? 1 / b : -e / b;
    case Op::power:    return first ? b * pow(a, b - 1) : e * Expr::apply(Op::log, {a});
    case Op::atan2:    return (first ? b : -a) / (a * a + b * b);
    case Op::sin:      return Expr::apply(Op::cos, {a});
    case Op::cos:      return -Expr::apply(Op::sin, {a});
    case Op::tan:      return 1 + e * e;
    case Op::asin:     return 1 / sqrt(1 - a * a);
    case Op::acos:     return -1 / sqrt(1 - a * a);
    case Op::atan:     return 1 / (1 + a * a);
    case Op::sinh:     return Expr::apply(Op::cosh, {a});
    case Op::cosh:     return Expr::apply(Op::sinh, {a});
    case Op::tanh:     return 1 - e * e;
    case Op::exp:      return e;
    case Op::log:      return 1 / a;
    case Op::sqrt:     return 0.5 / e;
    case Op::erf:      return 2 * std::numbers::inv_sqrtpi * exp(-a * a);
    case Op::abs:      return select(less(a, 0), -1, 1);
    case Op::field:    return std::ranges::count(e.derivative(), operand) > 0  // it is linear along each axis
                              ? 0 : Expr::field(e.data(), e.operands(), extended(e.derivative(), operand));
    default:           return 0;
  }
  // clang-format on
}

/// The chain rule, down to the nodes whose derivative `known` gives.
template <class Known>
Expr chain_rule(const Expr& root, const Known& known) {
  std::size_t made = 0;
  return memoised(root, [&](const Expr& e, const auto& derivative_of) -> Expr {
    if (const std::optional<Expr> result = known(e)) return *result;
    if (e.op() == Op::select) return select(e[0], derivative_of(e[1]), derivative_of(e[2]));
    Expr sum;
    for (int i = 0; i < std::ssize(e.operands()); ++i) {
      const Expr inner = derivative_of(e[i]);
      if (inner.is(0)) continue;
      sum += slope(e, i) * inner;
      require_few(++made);
    }
    return sum;
  });
}

}  // namespace

void for_each_node(const std::vector<Expr>& roots, const std::function<void(const Expr&)>& visit) {
  std::unordered_set<std::uint64_t> seen;
  const std::function<void(const Expr&)> walk = [&](const Expr& e) {
    if (!seen.insert(e.id()).second) return;
    for (const Expr& operand : e.operands()) walk(operand);
    visit(e);
  };
  for (const Expr& root : roots) walk(root);
}

std::vector<Expr> find_all(const std::vector<Expr>& roots, Op op) {
  std::vector<Expr> found;
  for_each_node(roots, [&](const Expr& e) {
    if (e.op() == op) found.push_back(e);
  });
  std::ranges::sort(found, {},
                    [](const Expr& e) { return std::tuple(e.trace(), e.index(), e.order(), e.derivative(), e.id()); });
  return found;
}

std::vector<Expr> fixed_parts(const std::vector<Expr>& roots, const std::function<bool(const Expr&)>& varies) {
  std::unordered_set<std::uint64_t> varying;
  std::set<Expr> parts;
  const auto is_varying = [&](const Expr& e) { return varying.contains(e.id()); };
  const auto collect = [&](const std::vector<Expr>& candidates) {
    for (const Expr& e : candidates) {
      if (!is_varying(e) && !e.is_constant()) parts.insert(e);
    }
  };
  for_each_node(roots, [&](const Expr& e) {
    if (e.operands().empty() ? !varies(e) : std::ranges::none_of(e.operands(), is_varying)) return;
    varying.insert(e.id());
    collect(e.operands());
  });
  collect(roots);
  return {parts.begin(), parts.end()};
}

Expr rewrite(const Expr& e, const std::function<std::optional<Expr>(const Expr&)>& rule) {
  return memoised(e, [&](const Expr& node, const auto& rewritten) {
    if (const auto replacement = rule(node)) return *replacement;
    std::vector<Expr> operands;
    operands.reserve(node.operands().size());
    for (const Expr& operand : node.operands()) operands.push_back(rewritten(operand));
    return node.with(std::move(operands));
  });
}

Expr substitute(const Expr& e, const std::map<Expr, Expr>& replacements) {
  return rewrite(e, [&](const Expr& node) {
    const auto found = replacements.find(node);
    return found == replacements.end() ? std::nullopt : std::optional(found->second);
  });
}

Expr with_unknowns(const Expr& e, const std::vector<Expr>& functions) {
  return rewrite(expand(e), [&](const Expr& node) -> std::optional<Expr> {
    if (node.op() != Op::jet) return std::nullopt;
    return differentiate(functions[node.index()], node.derivative());
  });
}

Expr without_unknowns(const Expr& e) {
  return rewrite(e, [](const Expr& node) { return node.op() == Op::jet ? std::optional<Expr>(0) : std::nullopt; });
}

Expr partial(const Expr& e, const Expr& variable) {
  return chain_rule(e, [&](const Expr& node) -> std::optional<Expr> {
    if (node == variable) return 1;
    if (!node.has(variable.op()) || node.op() == Op::diff) return 0;
    return std::nullopt;
  });
}

Expr differentiate(const Expr& e, int axis) {
  return chain_rule(e, [&](const Expr& node) -> std::optional<Expr> {
    if (node.op() == Op::axis) return node.index() == axis ? 1 : 0;
    if (node.op() == Op::jet) return Expr::jet(node.index(), extended(node.derivative(), axis), node.trace());
    if (node.op() == Op::diff) return differentiate(expand(node), axis);
    return std::nullopt;
  });
}

Expr differentiate(const Expr& e, const Derivative& derivative) {
  Expr result = e;
  for (const int axis : derivative) result = differentiate(result, axis);
  return result;
}

Expr expand(const Expr& e) {
  return rewrite(e, [](const Expr& node) -> std::optional<Expr> {
    if (!node.has(Op::diff)) return node;
    if (node.op() == Op::diff) return differentiate(expand(node[0]), node.index());
    return std::nullopt;
  });
}

bool differentiates_a_jump(const Expr& e) {
  return std::ranges::any_of(find_all({e}, Op::diff), [](const Expr& diff) {
    return std::ranges::any_of(find_all({expand(diff[0])}, Op::less),
                               [&](const Expr& test) { return !differentiate(test[0] - test[1], diff.index()).is(0); });
  });
}

bool depends_on(const Expr& e, const Expr& variable) {
  return std::ranges::count(find_all({e}, variable.op()), variable) > 0;
}

bool is_linear(const Expr& e) {
  const Expr strong = expand(e);
  const auto has_jets = [](const Expr& part) { return part.has(Op::jet); };
  return std::ranges::none_of(find_all({strong}, Op::less), has_jets) &&
         std::ranges::none_of(jets_of(strong), [&](const Expr& jet) { return has_jets(partial(strong, jet)); });
}

int order_of(const Expr& e) {
  int order = -1;
  for (const Expr& jet : jets_of(expand(e))) order = std::max(order, jet.order());
  return order;
}

}  // namespace pdetrial::problems
