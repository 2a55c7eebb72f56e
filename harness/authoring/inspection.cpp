#include "harness/authoring/inspection.hpp"

#include <fmt/ranges.h>

#include "harness/methods/registry.hpp"
#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "results/tables/escaping.hpp"

namespace pdetrial::harness {
namespace {

std::vector<Inspection::Place> places_of(const problems::Case& subject) {
  const problems::Problem& problem = subject.problem;
  std::vector<Inspection::Place> places;
  for (int side = 0; side < std::ssize(problem.domain.sides); ++side) {
    const std::string& name = problem.domain.sides[side].name;
    if (std::ranges::count(places, name, &Inspection::Place::name) > 0) continue;
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < subject.conditions.size(); ++i) {
      if (problem.conditions[i].side == side) texts.push_back(subject.conditions[i].text);
    }
    if (texts.empty()) texts.emplace_back(problem.domain.is_periodic(side) ? "periodic" : "none");
    places.push_back({name, texts});
  }
  for (std::size_t i = 0; i < subject.constraints.size(); ++i)
    places.push_back({"at " + problem.domain.describe(problem.constraints[i].at), {subject.constraints[i].text}});
  return places;
}

std::string reference_of(const problems::Case& subject) {
  if (!subject.exact.empty()) return "the exact solution, which meets the equation and every condition";
  if (subject.reference) return fmt::format("{} points from a file", subject.reference->points.rows());
  return "none given; one is computed by refinement";
}

}  // namespace

Inspection inspect(const problems::Case& subject) {
  const problems::Problem& problem = subject.problem;
  Inspection inspection{.name = subject.name,
                        .description = subject.description,
                        .type = name_of(type_of(problem)),
                        .linear = is_linear(problem),
                        .domain = problem.domain.describe(),
                        .parameters = subject.parameters,
                        .conditions = places_of(subject),
                        .reference = reference_of(subject),
                        .warnings = subject.notes};
  for (const problems::Typed& equation : subject.equations) inspection.equations.push_back(equation.text);
  const problems::Scales scales(problem);
  for (int k = 0; k < problem.unknown_count(); ++k) {
    const auto in_time = problem.domain.has_time() ? std::optional(time_order(problem, k)) : std::nullopt;
    inspection.unknowns.push_back(
        {problem.unknowns[k], space_order(problem, k), in_time, scales.offset(k), scales.size(k)});
  }
  return inspection;
}

Inspection check(const problems::Case& subject) {
  Inspection inspection = inspect(subject);
  for (const std::string& name : built_in_methods()) {
    const Method method = find_method(name);
    try {
      method.solver().require_support(subject.problem, method.complete(subject.problem, {}));
      inspection.methods.push_back({name, true});
    } catch (const std::runtime_error& error) {
      inspection.methods.push_back({name, false, error.what()});
    }
  }
  return inspection;
}

std::string text_row(std::string_view name, std::string_view text) {
  return fmt::format("{:<20} {}\n", results::terminal_text(name), results::terminal_text(text));
}

std::string to_text(const Inspection& inspection) {
  std::string text =
      text_row("problem", inspection.name + (inspection.description.empty() ? "" : ": " + inspection.description));
  for (const std::string& equation : inspection.equations) text += text_row("equation", equation);
  text += text_row("type", inspection.type + (inspection.linear ? ", linear" : ", nonlinear"));
  for (const auto& [name, in_space, in_time, offset, size] : inspection.unknowns) {
    text +=
        text_row("unknown " + name, fmt::format("order {} in space{}; typically {:.3g} ± {:.2g}", in_space,
                                                in_time ? fmt::format(", {} in time", *in_time) : "", offset, size));
  }
  text += text_row("domain", inspection.domain);
  for (const auto& [name, value] : inspection.parameters) text += text_row("parameter " + name, to_string(value));
  text += "conditions\n";
  for (const auto& [name, conditions] : inspection.conditions)
    text += text_row("  " + name, fmt::format("{}", fmt::join(conditions, ";  ")));
  text += text_row("reference", inspection.reference);
  for (const std::string& warning : inspection.warnings) text += text_row("warning", warning);
  if (!inspection.methods.empty()) text += "methods\n";
  for (const auto& [method, applies, reason] : inspection.methods)
    text += text_row("  " + method, applies ? "applies" : "unsupported: " + reason);
  return text;
}

}  // namespace pdetrial::harness
