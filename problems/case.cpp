#include "problems/case.hpp"

#include <fmt/format.h>

#include <span>

#include "core/hash.hpp"
#include "problems/symbolic/parser.hpp"
#include "problems/time_direction.hpp"

namespace pdetrial::problems {

Expr Case::parse(std::string_view expression) const {
  Scope scope;
  for (const Axis& axis : problem.domain.axes) scope.axes.push_back(axis.name);
  for (const auto& [word, value] : names) scope.names[word] = [&value] { return value; };
  return parse_expression(expression, scope);
}

Case forward_in_time(Case subject) {
  const Domain& domain = subject.problem.domain;
  if (!runs_backward(domain)) return subject;
  for (Expr& solution : subject.exact) solution = mirrored_in_time(solution, domain);
  for (auto& [side, temperature] : subject.temperatures) temperature = mirrored_in_time(temperature, domain);
  subject.problem = forward_in_time(subject.problem);
  return subject;
}

std::string Case::hash() const {
  std::vector<std::uint64_t> words;
  const auto add = [&](const auto&... items) { (words.push_back(Expr(items).id()), ...); };
  const auto add_all = [&](const auto& table) { words.push_back(hash_of(std::span(table.data(), table.size()))); };
  for (const Axis& axis : problem.domain.axes)
    add(axis.lower, axis.upper, axis.periodic ? 1 : 0, axis.name == "t" ? 1 : 0);
  for (const Vector& landmark : problem.domain.shape->landmarks()) add_all(landmark);
  for (const Expr& equation : problem.equations) add(equation);
  for (const auto& [side, residual] : problem.conditions) add(side, residual);
  for (const auto& [at, residual] : problem.constraints) {
    add_all(at);
    add(residual);
  }
  for (const auto& [unknown, guess] : problem.guesses) add(Expr::slot({"guess"}, unknown), guess);
  for (const auto& [unknown, size] : problem.sizes) add(Expr::jet(unknown), size);
  for (const Expr& solution : exact) add(solution);
  if (runs_backward(problem.domain)) add(Expr::slot({"terminal"}));
  if (reference_tolerance) add(Expr::slot({"reference tolerance"}), *reference_tolerance);
  if (reference) {
    add_all(reference->points);
    add_all(reference->weights);
    add_all(reference->values);
    add(reference->error);
  }
  return fmt::format("{:016x}", hash_of(words));
}

}  // namespace pdetrial::problems
