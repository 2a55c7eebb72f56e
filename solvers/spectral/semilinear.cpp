#include "solvers/spectral/semilinear.hpp"

#include <omp.h>

#include <algorithm>

#include "problems/analysis.hpp"
#include "problems/features/features.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/classical.hpp"

namespace pdetrial::spectral {
namespace {

using problems::Domain;
using problems::Op;
using problems::Problem;

bool has_smooth_data(const Problem& problem) {
  const problems::Features features = features_of(problem);
  const int time = problem.domain.time_axis();
  return features.complete && features.poles.empty() &&
         std::ranges::all_of(features.joints, [&](const problems::Joint& joint) { return joint.axis == time; }) &&
         std::ranges::none_of(features.extended, &problems::Extended::is_traced);
}

std::optional<Semilinear::Unknown> split_equation(const Expr& written, int unknown, const Domain& domain) {
  const Expr equation = expand(written);
  const Expr rate = Expr::jet(unknown, {domain.time_axis()});
  const Expr inertia = partial(equation, rate);
  if (inertia.is(0) || inertia.has(Op::jet)) return std::nullopt;
  Semilinear::Unknown result{.linear = {}, .remainder = -substitute(equation, {{rate, 0}}) / inertia, .initial = {}};
  int linear_order = 0;
  for (const Expr& jet : jets_of(result.remainder)) {
    if (problems::count_along(jet.derivative(), domain.time_axis()) > 0) return std::nullopt;
    const Expr coefficient = partial(result.remainder, jet);
    if (jet.index() != unknown || !coefficient.is_constant()) continue;
    result.linear[jet.derivative()] = coefficient.value();
    linear_order = std::max(linear_order, jet.order());
  }
  for (const auto& term : result.linear)
    result.remainder = substitute(result.remainder, {{Expr::jet(unknown, term.first), 0}});
  // The remainder is stepped explicitly. A first derivative in it shortens the steps only in proportion to the waves.
  const int order = order_of(result.remainder);
  if (order > 1 && order >= linear_order) return std::nullopt;
  return result;
}

/// c*u*u_x as the derivative of c*u²/2, which takes one transform less.
Semilinear::Unknown with_outer_derivative(Semilinear::Unknown unknown) {
  const std::vector<Expr> jets = jets_of(unknown.remainder);
  if (jets.size() != 2 || jets[0].order() != 0 || jets[1].order() != 1 || jets[0].index() != jets[1].index())
    return unknown;
  const Expr coefficient = partial(partial(unknown.remainder, jets[1]), jets[0]);
  const auto vanishes_with = [&](const Expr& jet) { return substitute(unknown.remainder, {{jet, 0}}).is(0); };
  if (!coefficient.is_constant() || !std::ranges::all_of(jets, vanishes_with)) return unknown;
  unknown.remainder = coefficient / 2 * jets[0] * jets[0];
  unknown.outer = jets[1].derivative();
  return unknown;
}

}  // namespace

Spectrum Semilinear::symbols(const Waves& waves) const {
  Spectrum result = Spectrum::Zero(waves.count(), std::ssize(unknowns));
  for (Index k = 0; k < result.cols(); ++k) {
    for (const auto& [derivative, coefficient] : unknowns[k].linear)
      result.col(k) += coefficient * waves.symbol(derivative);
  }
  return result;
}

std::optional<Semilinear> as_semilinear(const Problem& problem) {
  const Domain& domain = problem.domain;
  if (!domain.has_time() || !domain.is_box() || !problem.constraints.empty() ||
      std::ranges::count(domain.axes, true, &problems::Axis::periodic) != domain.space_dimension())
    return std::nullopt;
  const auto switches_with_an_unknown = [](const Expr& test) { return test.has(Op::jet); };
  if (std::ranges::any_of(find_all(problem.equations, Op::less), switches_with_an_unknown)) return std::nullopt;
  Semilinear form;
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    const auto split = split_equation(problem.equations[governing], unknown++, domain);
    if (!split) return std::nullopt;
    form.unknowns.push_back(with_outer_derivative(*split));
    form.dealiases = form.dealiases || order_of(split->remainder) > 0;
  }
  for (const auto& [jet, value] : numerics::initial_values(problem)) form.unknowns[jet.index()].initial = value;
  return has_smooth_data(problem) ? std::optional(form) : std::nullopt;
}

Remainder::Remainder(const Semilinear& form, Waves from, Waves onto, const Counts& points)
    : from_(std::move(from)), onto_(std::move(onto)) {
  // Threads share out the fields where one transform is too small to be split well.
  const Index size = transforms_.emplace_back(from_.domain(), points).size();
  const auto fields = static_cast<int>(form.unknowns.size());
  while (size >= 4096 && size < 200'000 && std::ssize(transforms_) < std::min(fields, omp_get_max_threads()))
    transforms_.emplace_back(from_.domain(), points);

  const Expr time = Expr::axis(from_.dimension());
  std::vector<Expr> remainders;
  for (const Semilinear::Unknown& unknown : form.unknowns) {
    remainders.push_back(unknown.remainder);
    outer_symbols_.push_back(unknown.outer.empty() ? Eigen::ArrayXcd() : onto_.symbol(unknown.outer));
    uses_time_ = uses_time_ || depends_on(unknown.remainder, time);
  }
  std::vector<Expr> inputs = find_all(remainders, Op::jet);
  for (const Expr& jet : inputs)
    jets_.push_back({jet.index(), jet.order() > 0 ? from_.symbol(jet.derivative()) : Eigen::ArrayXcd()});
  inputs.push_back(time);
  const std::vector<Expr> fixed =
      fixed_parts(remainders, [&](const Expr& leaf) { return leaf.op() == Op::jet || leaf == time; });
  inputs.insert(inputs.end(), fixed.begin(), fixed.end());
  program_ = problems::Program(remainders, inputs);
  inputs_.resize(size, std::ssize(inputs));
  if (!fixed.empty()) inputs_.rightCols(std::ssize(fixed)) = evaluate(fixed, transforms_[0].points());
  outputs_.resize(size, std::ssize(remainders));
}

template <class Use>
void Remainder::for_each_field(Index count, const Use& use) {
  if (transforms_.size() == 1) {
    for (Index i = 0; i < count; ++i) use(transforms_[0], i);
    return;
  }
#pragma omp parallel for schedule(static) num_threads(transforms_.size())
  for (Index i = 0; i < count; ++i) use(transforms_[omp_get_thread_num()], i);
}

void Remainder::operator()(const Spectrum& state, double time, Spectrum& result) {
  constexpr Index chunk = 512;
  for_each_field(std::ssize(jets_), [&](Transform& transform, Index j) {
    transform.to_values(from_, state.col(jets_[j].unknown).data(), jets_[j].symbol, inputs_.col(j).data());
  });
  if (uses_time_) inputs_.col(std::ssize(jets_)).setConstant(time);
  if (points() <= 16 * chunk) {
    program_.run(inputs_, outputs_);
  } else {
#pragma omp parallel for schedule(static)
    for (Index first = 0; first < points(); first += chunk) {
      const Index count = std::min(chunk, points() - first);
      program_.run(inputs_.middleRows(first, count), outputs_.middleRows(first, count));
    }
  }
  result.resize(onto_.count(), outputs_.cols());
  for_each_field(outputs_.cols(), [&](Transform& transform, Index k) {
    transform.to_amplitudes(onto_, outputs_.col(k).data(), result.col(k).data());
    if (outer_symbols_[k].size() > 0) result.col(k) *= outer_symbols_[k];
  });
}

}  // namespace pdetrial::spectral
