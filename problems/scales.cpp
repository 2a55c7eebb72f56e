#include "problems/scales.hpp"

#include <algorithm>
#include <cmath>

#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/quadrature.hpp"

namespace pdetrial::problems {
namespace {

int samples_per_axis(int dimension) { return std::min(64, points_per_axis(600, dimension)); }

/// A positive constant that meets a nonlinear condition in one unknown, as the surroundings' temperature does a
/// law of radiation.
std::optional<double> resting_value(const Sampled& relation) {
  const std::vector<Expr> jets = jets_of(relation.residual);
  if (is_linear(relation.residual) || jets.front().order() > 0 || jets.back().index() != jets.front().index())
    return std::nullopt;
  const auto is_positive_at = [&](double value) {
    Matrix state = Matrix::Zero(relation.points.rows(), std::ssize(jets));
    state.col(0).setConstant(value);
    return evaluate(relation.residual, relation.points, jets, state).mean() > 0;
  };
  double low = 1e-30;
  double high = 1e30;
  if (is_positive_at(low) == is_positive_at(high)) return std::nullopt;
  for (const bool at_low = is_positive_at(low); high > 1.000001 * low;)
    (is_positive_at(std::sqrt(low * high)) == at_low ? low : high) = std::sqrt(low * high);
  return low;
}

}  // namespace

Sampled sampled(const Domain& domain, const Expr& equation) {
  return {expand(equation), interior_rule(domain, samples_per_axis(domain.dimension())).points};
}

Sampled sampled(const Domain& domain, const Condition& condition) {
  return {condition.residual, side_rule(domain, condition.side, samples_per_axis(domain.dimension())).points};
}

Sampled sampled(const Domain& domain, const Constraint& constraint) {
  std::vector<Rule> factors{{constraint.at.transpose(), Vector::Ones(1)}};
  if (domain.has_time())
    factors.push_back(gauss(samples_per_axis(2), domain.axes.back().lower, domain.axes.back().upper));
  return {constraint.residual, product(factors).points};
}

Scales::Scales(const Problem& problem) : offsets_(problem.unknowns.size()), sizes_(problem.unknowns.size()) {
  const Domain& domain = problem.domain;
  for (const Axis& axis : domain.axes) half_lengths_.push_back(axis.length() / 2);

  std::vector<Sampled> relations;
  std::vector<int> owners;  // the unknown whose size each relation's data tell of
  std::vector<int> values_given(sizes_.size());
  const auto add = [&](const Sampled& relation) {
    relations.push_back(relation);
    owners.push_back(leading_jet(relation.residual).index());
    const auto given = as_assignment(relation.residual);
    const auto value =
        given && given->jet.order() == 0 ? evaluate(given->value, relation.points).mean() : resting_value(relation);
    if (value) offsets_[owners.back()] += (*value - offsets_[owners.back()]) / ++values_given[owners.back()];
  };
  for (const Condition& condition : problem.conditions) add(sampled(domain, condition));
  for (const Constraint& constraint : problem.constraints) add(sampled(domain, constraint));
  const std::vector<int> governing = governing_equations(problem);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    relations.push_back(sampled(domain, problem.equations[governing[unknown]]));
    owners.push_back(unknown);
  }

  // An unknown is as large as it must be to answer the data of any of its relations. Conditions come first, so that the
  // nonlinear terms of an equation are weighed at the size that they suggest.
  const auto grow = [&](int unknown, const Sampled& relation, double load) {
    const double needed = load / gain(relation.residual, relation.points, unknown);
    if (std::isfinite(needed) && needed > 1e-12 * std::abs(offsets_[unknown]))
      sizes_[unknown] = std::max(sizes_[unknown], needed);
  };
  for (std::size_t i = 0; i < relations.size(); ++i) {
    grow(owners[i], relations[i], typical(relations[i].residual, relations[i].points, 0));
  }
  // One without data of its own, such as a pressure, balances the other terms of the equations that it is in.
  const auto is_in_own_equation = [&](int unknown) {
    const Sampled& own = relations[relations.size() - sizes_.size() + unknown];
    return gain(own.residual, own.points, unknown) > 0;
  };
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (sizes_[unknown] > 1e-9 * std::ranges::max(sizes_) && is_in_own_equation(unknown)) continue;
    for (std::size_t i = relations.size() - sizes_.size(); i < relations.size(); ++i) {
      grow(unknown, relations[i], size_of_terms(relations[i].residual, relations[i].points));
    }
    if (sizes_[unknown] == 0) sizes_[unknown] = offsets_[unknown] == 0 ? 1 : std::abs(offsets_[unknown]);
  }
}

double Scales::wavenumber(const Derivative& derivative) const {
  double result = 1;
  for (const int axis : derivative) result /= half_lengths_[axis];
  return result;
}

double Scales::size(const Expr& jet) const { return sizes_[jet.index()] * wavenumber(jet.derivative()); }

double Scales::typical(const Expr& e, const Matrix& points, double spread) const {
  if (e.is_constant()) return std::abs(e.value());
  const std::vector<Expr> jets = jets_of(e);
  Matrix state(points.rows(), std::ssize(jets));
  for (Index j = 0; j < state.cols(); ++j) {
    const double offset = jets[j].order() == 0 ? offsets_[jets[j].index()] : 0;
    // Unrelated signs keep terms from cancelling.
    for (Index i = 0; i < state.rows(); ++i) {
      state(i, j) = offset + spread * size(jets[j]) * std::cos(static_cast<double>(i * (2 * j + 1)));
    }
  }
  const Eigen::ArrayXd values = evaluate(e, points, jets, state);
  return values.isFinite().select(values, 0).matrix().stableNorm() / std::sqrt(values.size());
}

double Scales::gain(const Expr& residual, const Matrix& points, int unknown) const {
  double largest = 0;
  for (const Expr& jet : jets_of(residual)) {
    if (jet.index() != unknown) continue;
    largest = std::max(largest, typical(partial(residual, jet), points, 1) * wavenumber(jet.derivative()));
  }
  return largest;
}

double Scales::size_of_terms(const Expr& residual, const Matrix& points) const {
  double largest = 0;
  for (int unknown = 0; unknown < std::ssize(sizes_); ++unknown) {
    largest = std::max(largest, gain(residual, points, unknown) * sizes_[unknown]);
  }
  return largest;
}

}  // namespace pdetrial::problems
