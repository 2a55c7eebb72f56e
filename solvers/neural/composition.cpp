#include "solvers/neural/composition.hpp"

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::neural {
namespace {

using problems::Op;

/// A derivative is its Taylor coefficient in the network's scaled coordinates times this.
double scale_of(const Derivative& derivative, const Network& network) {
  double scale = factorial_of(derivative);
  for (const int axis : derivative) scale *= 2 / network.axes[axis].length();
  return scale;
}

/// The sums through which an expression sees the unknowns: derivatives whose coefficients are in a fixed ratio share
/// one. No coefficient shows what a comparison needs, so derivatives in comparisons are needed alone.
void add_sums(const Expr& expression, const Network& network, std::vector<Channels::Sum>& sums) {
  std::map<std::pair<int, Expr>, Channels::Sum> by_unknown_and_factor;
  for (const Expr& jet : jets_of(expression)) {
    const Expr coefficient = partial(expression, jet);
    std::pair<double, Expr> split{1, coefficient};
    if (coefficient.is_constant()) split = {coefficient.value(), 1};
    if (coefficient.op() == Op::multiply && coefficient[0].is_constant())
      split = {coefficient[0].value(), coefficient[1]};
    by_unknown_and_factor[{jet.index(), split.second}][jet.derivative()] =
        split.first * scale_of(jet.derivative(), network);
  }
  for (const auto& entry : by_unknown_and_factor) sums.push_back(entry.second);
  for (const Expr& jet : find_all(problems::find_all({expression}, Op::less), Op::jet))
    sums.push_back({{jet.derivative(), 1}});
}

}  // namespace

Composition compose(const std::vector<Expr>& expressions, const Trial& trial, const Network& network) {
  std::vector<Channels::Sum> needed;
  std::vector<Expr> composed;
  for (const Expr& expression : expressions) {
    add_sums(expand(expression), network, needed);
    composed.push_back(with_unknowns(expression, trial.functions()));
  }
  Composition result{
      .channels = Channels(needed, static_cast<int>(network.axes.size())), .expressions = {}, .outputs = {}};
  const Channels& channels = result.channels;
  for (int column = 0; column < network.outputs * channels.size(); ++column)
    result.outputs.push_back(Expr::slot({"channel"}, column));
  std::map<Expr, Expr> replacements;
  for (const Expr& jet : find_all(composed, Op::jet)) {
    const std::optional<int> channel = channels.channel_of(jet.derivative());
    replacements[jet] =
        channel ? scale_of(jet.derivative(), network) * result.outputs[jet.index() * channels.size() + *channel] : 0;
  }
  for (const Expr& expression : composed) result.expressions.push_back(substitute(expression, replacements));
  return result;
}

}  // namespace pdetrial::neural
