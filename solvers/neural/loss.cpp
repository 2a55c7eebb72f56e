#include "solvers/neural/loss.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::neural {
namespace {

Expr normalised(const problems::Sampled& relation, const problems::Scales& scales, double weight) {
  const double size = scales.size_of_terms(relation);
  return std::sqrt(weight) / (size > 0 ? size : 1) * relation.residual;
}

}  // namespace

Term equation_term(const LossContext& context) {
  Term term{.expressions = {}};
  for (const Expr& equation : context.problem.equations)
    term.expressions.push_back(normalised(sampled(context.problem.domain, equation), context.scales, 1));
  return term;
}

std::vector<Term> penalty_terms(const LossContext& context) {
  const Problem& problem = context.problem;
  const double weight = context.options.number("penalty");
  std::vector<Term> terms;
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    if (context.trial.built_in[i]) continue;
    const problems::Condition& condition = problem.conditions[i];
    if (terms.empty() || terms.back().side != condition.side)
      terms.push_back({.side = condition.side, .expressions = {}});
    terms.back().expressions.push_back(normalised(sampled(problem.domain, condition), context.scales, weight));
  }
  for (const problems::Constraint& constraint : problem.constraints) {
    const problems::Sampled relation = sampled(problem.domain, constraint);
    terms.push_back({.expressions = {normalised(relation, context.scales, weight)}, .points = relation.points});
  }
  return terms;
}

std::vector<Term> residual_terms(const LossContext& context) {
  std::vector<Term> terms = penalty_terms(context);
  terms.insert(terms.begin(), equation_term(context));
  return terms;
}

}  // namespace pdetrial::neural
