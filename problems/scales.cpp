#include "problems/scales.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/features/cell_rules.hpp"
#include "problems/features/spectrum.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

int samples_per_axis(int dimension) { return std::min(64, points_per_axis(600, dimension)); }

Sampled with_rule(const Expr& residual, Rule rule) {
  return {residual, std::move(rule.points), rule.weights / rule.weights.sum()};
}

double root_mean_square(const Vector& values, const Vector& weights) {
  return weights.cwiseSqrt().cwiseProduct(values).stableNorm();
}

/// The least number between two positive ones at which a test holds, given that it then goes on holding.
double least_passing(double low, double high, double ratio, const std::function<bool(double)>& passes) {
  while (high > ratio * low) {
    const double middle = std::sqrt(low * high);
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  return high;
}

/// A positive constant that meets a nonlinear condition in one unknown, as the surroundings' temperature does a
/// law of radiation.
std::optional<double> resting_value(const Sampled& relation) {
  const std::vector<Expr> jets = jets_of(relation.residual);
  if (is_linear(relation.residual) || jets.front().order() > 0 || jets.back().index() != jets.front().index())
    return std::nullopt;
  const auto is_positive_at = [&](double value) {
    Matrix state = Matrix::Zero(relation.points.rows(), std::ssize(jets));
    state.col(0).setConstant(value);
    return relation.weights.dot(evaluate(relation.residual, relation.points, jets, state)) > 0;
  };
  constexpr double least = 1e-30;
  constexpr double greatest = 1e30;
  const bool at_greatest = is_positive_at(greatest);
  if (is_positive_at(least) == at_greatest) return std::nullopt;
  return least_passing(least, greatest, 1.000001, [&](double value) { return is_positive_at(value) == at_greatest; });
}

}  // namespace

Sampled sampled(const Expr& relation, const Region& region, const std::vector<Expr>& also) {
  const Domain& domain = region.domain();
  const int count = samples_per_axis(domain.dimension());
  std::vector<Expr> followed = also;
  followed.push_back(relation);
  Features features = features_in(followed, region);
  const auto is_small = [&](const Box& cell) {
    return (cell.widths() > 0 && cell.shares_of(region.box()) < 5.0 / count).any();
  };
  if (features.joints.empty() && features.extended.empty() && std::ranges::none_of(features.cells, is_small)) {
    return with_rule(expand(relation), rule(region, {.per_axis = count}));
  }
  const CellRules rules(region, std::move(features));
  const bool is_small_space = (region.box().widths() > 0).count() <= 2;
  return with_rule(expand(relation), rules.rule(rules.cells(is_small_space ? 4 : 2), gauss(is_small_space ? 8 : 4)));
}

Sampled sampled(const Domain& domain, const Expr& equation) { return sampled(equation, Region(domain)); }

Sampled sampled(const Domain& domain, const Condition& condition) {
  return sampled(condition.residual, Region(domain, condition.side));
}

Sampled sampled(const Domain& domain, const Constraint& constraint) {
  std::vector<Rule> factors{{constraint.at.transpose(), Vector::Ones(1)}};
  if (domain.has_time())
    factors.push_back(gauss(samples_per_axis(2), domain.axes.back().lower, domain.axes.back().upper));
  return with_rule(constraint.residual, product(factors));
}

Scales::Scales(const Problem& problem) : offsets_(problem.unknowns.size()), sizes_(problem.unknowns.size()) {
  const Domain& domain = problem.domain;
  for (const Axis& axis : domain.axes) half_lengths_.push_back(axis.length() / 2);
  const auto owner_of = [](const Sampled& relation) { return leading_jet(relation.residual).index(); };

  std::vector<Sampled> conditions;
  for (const Condition& condition : problem.conditions) conditions.push_back(sampled(domain, condition));
  for (const Constraint& constraint : problem.constraints) conditions.push_back(sampled(domain, constraint));
  std::vector<int> values_given(sizes_.size());
  for (const Sampled& condition : conditions) {
    const auto given = as_assignment(condition.residual);
    const auto value = given && given->jet.order() == 0
                           ? condition.weights.dot(evaluate(given->value, condition.points))
                           : resting_value(condition);
    const int owner = owner_of(condition);
    if (value) offsets_[owner] += (*value - offsets_[owner]) / ++values_given[owner];
  }
  std::vector<Sampled> equations;  // by the unknown that each governs
  for (const int governing : governing_equations(problem))
    equations.push_back(sampled(domain, problem.equations[governing]));

  // An unknown is as large as its guess, and as it must be to answer the data of any of its relations. Conditions come
  // first, so that the nonlinear terms of an equation are weighed at the size that they suggest.
  for (const auto& [unknown, guess] : problem.guesses) {
    const Sampled misfit = sampled(domain, Expr::jet(unknown) - guess);
    grow(unknown, misfit, typical(misfit.residual, misfit, 0));
  }
  for (const auto& [unknown, size] : problem.sizes) sizes_[unknown] = size;
  const auto is_estimated = [&](int unknown) { return !problem.sizes.contains(unknown); };
  for (const Sampled& condition : conditions) {
    if (is_estimated(owner_of(condition)))
      grow(owner_of(condition), condition, typical(condition.residual, condition, 0));
  }
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (is_estimated(unknown)) grow(unknown, equations[unknown], effective_load(problem, equations[unknown], unknown));
  }
  // One without data of its own, such as a pressure, balances the other terms of the equations that it is in.
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    const bool is_settled = sizes_[unknown] > 1e-9 * std::ranges::max(sizes_) && gain(equations[unknown], unknown) > 0;
    if (is_settled || !is_estimated(unknown)) continue;
    for (const Sampled& equation : equations) {
      if (std::ranges::count(jets_of(equation.residual), unknown, &Expr::index) > 0)
        grow(unknown, equation, size_of_terms(equation));
    }
    if (sizes_[unknown] == 0) sizes_[unknown] = offsets_[unknown] == 0 ? 1 : std::abs(offsets_[unknown]);
  }
}

void Scales::grow(int unknown, const Sampled& relation, double load) {
  const double before = sizes_[unknown];
  const auto terms_at = [&](double size) {
    sizes_[unknown] = size;
    return gain(relation, unknown) * size;
  };
  double needed = load / gain(relation, unknown);
  // Terms that grow faster than the unknown match the load sooner.
  if (needed > before && !is_linear(relation.residual)) {
    const double most = std::isfinite(needed) ? needed : 1e60;
    if (terms_at(most) > 3 * load)
      needed = least_passing(1e-120 * most, most, 1.05, [&](double size) { return terms_at(size) >= load; });
  }
  const bool counts = std::isfinite(needed) && needed > 1e-12 * std::abs(offsets_[unknown]);
  sizes_[unknown] = counts ? std::max(before, needed) : before;
}

double Scales::effective_load(const Problem& problem, const Sampled& equation, int unknown) const {
  const double load = typical(equation.residual, equation, 0);
  std::vector<Expr> offsets(offsets_.begin(), offsets_.end());
  const Expr source = with_unknowns(equation.residual, offsets);
  if (source.is_constant() || load == 0) return load;
  const Vector values = values_of(source, equation, 0);
  const double size = root_mean_square(values, equation.weights);
  Eigen::ArrayXd usual_half_waves(problem.domain.dimension());
  for (int axis = 0; axis < usual_half_waves.size(); ++axis) {
    const double slope = root_mean_square(values_of(differentiate(source, axis), equation, 0), equation.weights);
    usual_half_waves[axis] = std::max(1.0, 2 * half_lengths_[axis] * slope / size / std::numbers::pi);
  }
  if (usual_half_waves.maxCoeff() < 1.5) return load;

  std::vector<std::pair<Derivative, double>> terms;
  for (const Expr& jet : jets_of(equation.residual)) {
    if (jet.index() == unknown)
      terms.emplace_back(jet.derivative(), coefficient(equation, jet) * wavenumber(jet.derivative()));
  }
  const auto gain_at = [&](const ByAxis& half_waves) {
    double largest = 0;
    for (const auto& [derivative, term] : terms) largest = std::max(largest, term * half_waves(derivative).prod());
    return largest;
  };
  const double volume = rule(Region(problem.domain), {.per_axis = 8}).weights.sum();
  double response = 0;
  double share_left = 1;
  for (const auto& [half_waves, share] :
       longest_waves(problem, unknown, {equation.points, volume * equation.weights}, values)) {
    response += share / std::pow(gain_at(half_waves), 2);
    share_left -= share;
  }
  response += std::max(0.0, share_left) / std::pow(gain_at(usual_half_waves), 2);
  const double effective = size * std::sqrt(response) * gain_at(ByAxis::Ones(usual_half_waves.size()));
  return effective < load ? effective : load;
}

double Scales::wavenumber(const Derivative& derivative) const {
  double result = 1;
  for (const int axis : derivative) result /= half_lengths_[axis];
  return result;
}

double Scales::size(const Expr& jet) const { return sizes_[jet.index()] * wavenumber(jet.derivative()); }

Vector Scales::values_of(const Expr& e, const Sampled& relation, double spread) const {
  const std::vector<Expr> jets = jets_of(e);
  Matrix state(relation.points.rows(), std::ssize(jets));
  for (Index j = 0; j < state.cols(); ++j) {
    state.col(j).setConstant(jets[j].order() == 0 ? offsets_[jets[j].index()] : 0);
    const double reach = spread * size(jets[j]);
    // Unrelated signs keep terms from cancelling.
    for (Index i = 0; i < state.rows() && reach > 0; ++i)
      state(i, j) += reach * std::cos(static_cast<double>(i * (2 * j + 1)));
  }
  const Eigen::ArrayXd values = evaluate(e, relation.points, jets, state);
  return values.isFinite().select(values, 0);
}

double Scales::typical(const Expr& e, const Sampled& relation, double spread) const {
  if (e.is_constant()) return std::abs(e.value());
  const Vector values = values_of(e, relation, spread);
  return std::min(root_mean_square(values, relation.weights), 3 * relation.weights.dot(values.cwiseAbs()));
}

double Scales::coefficient(const Sampled& relation, const Expr& jet) const {
  return typical(partial(relation.residual, jet), relation, 1);
}

double Scales::gain(const Sampled& relation, int unknown) const {
  double largest = 0;
  for (const Expr& jet : jets_of(relation.residual)) {
    if (jet.index() == unknown) largest = std::max(largest, coefficient(relation, jet) * wavenumber(jet.derivative()));
  }
  return largest;
}

double Scales::size_of_terms(const Sampled& relation) const {
  double largest = typical(relation.residual, relation, 0);
  for (int unknown = 0; unknown < std::ssize(sizes_); ++unknown)
    largest = std::max(largest, gain(relation, unknown) * sizes_[unknown]);
  return largest;
}

}  // namespace pdetrial::problems
