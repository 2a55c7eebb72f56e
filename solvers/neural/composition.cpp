#include "solvers/neural/composition.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "problems/calculus.hpp"

namespace pdetrial::neural {
namespace {

using problems::Op;

/// The weights, by scaled axis, of the one combination in which pure second derivatives occur; none if there is none.
std::map<int, double> summed_axes(const std::vector<Expr>& expressions, const Network& network) {
  std::map<int, double> shared;
  for (const Expr& expression : expressions) {
    if (order_of(expression) > 2) return {};
    std::map<int, std::map<int, double>> by_unknown;
    for (const Expr& jet : jets_of(expression)) {
      if (jet.order() < 2 || jet.derivative()[0] != jet.derivative()[1]) continue;
      const Expr coefficient = partial(expression, jet);
      if (!coefficient.is_constant()) return {};
      const int axis = jet.derivative()[0];
      by_unknown[jet.index()][axis] = coefficient.value() / std::pow(network.axes[axis].length(), 2);
    }
    for (auto& [unknown, weights] : by_unknown) {
      const double largest =
          std::ranges::max(weights | std::views::values, {}, [](double weight) { return std::abs(weight); });
      for (auto& entry : weights) entry.second /= largest;
      if (!shared.empty() && shared != weights) return {};
      shared = weights;
    }
  }
  return shared.size() > 1 ? shared : std::map<int, double>();
}

}  // namespace

Composition compose(const std::vector<Expr>& expressions, const Trial& trial, const Network& network) {
  std::vector<Expr> strong;
  std::vector<Expr> composed;
  for (const Expr& expression : expressions)
    composed.push_back(with_unknowns(strong.emplace_back(expand(expression)), trial.functions()));
  const std::vector<Expr> jets = find_all(composed, Op::jet);
  std::vector<Derivative> needed;
  needed.reserve(jets.size());
  for (const Expr& jet : jets) needed.push_back(jet.derivative());

  Composition result{.channels = Channels(needed, summed_axes(strong, network)), .expressions = {}, .outputs = {}};
  const Channels& channels = result.channels;
  for (int column = 0; column < network.outputs * channels.size(); ++column)
    result.outputs.push_back(Expr::slot(trial.scalars + column));
  std::map<Expr, Expr> replacements;
  for (const Expr& jet : jets) {
    const int channel = channels.channel_of(jet.derivative());
    // A sum may be put down to any one of its terms, since only the sum enters; the one of weight 1 takes it.
    const auto taker = std::ranges::find(channels[channel], 1.0, &Channels::Sum::value_type::second);
    double factor = taker->first == jet.derivative() ? factorial_of(jet.derivative()) : 0;
    for (const int axis : jet.derivative()) factor *= 2 / network.axes[axis].length();
    replacements[jet] = factor * result.outputs[jet.index() * channels.size() + channel];
  }
  for (const Expr& expression : composed) result.expressions.push_back(substitute(expression, replacements));
  return result;
}

}  // namespace pdetrial::neural
