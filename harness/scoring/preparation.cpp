#include "harness/scoring/preparation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/registry.hpp"
#include "harness/scoring/computed_reference.hpp"
#include "harness/scoring/diagnosis.hpp"
#include "problems/analysis.hpp"
#include "problems/calculus.hpp"
#include "problems/checks/ill_posed.hpp"
#include "results/disk.hpp"

namespace pdetrial::harness {
namespace {

using problems::Case;
using problems::Problem;

bool has_own_answer(const Case& subject) { return !subject.exact.empty() || subject.reference; }

fs::path file_in(const fs::path& folder, const Case& subject) {
  const std::string code = fingerprint("shared") + fingerprint("fem") + fingerprint("fdm") + fingerprint("scorer");
  return folder / "references" / (digest(subject.hash() + code) + ".cbor");
}

Json to_json(const Preparation& preparation) {
  Json saved{{"defect", preparation.defect}, {"unstable_root", preparation.unstable_root}};
  if (const auto& reference = preparation.reference) {
    saved.update(
        {{"method", reference->method}, {"origin", reference->origin}, {"solution", reference->solution->save()}});
    for (const auto& [error, size, is_zero, is_unbounded] : reference->accuracies)
      saved["accuracies"].push_back({error, size, is_zero, is_unbounded});
  }
  return saved;
}

Preparation from_json(const Json& saved, const Problem& problem) {
  Preparation preparation{.defect = saved.at("defect"), .unstable_root = saved.at("unstable_root")};
  if (!saved.contains("solution")) return preparation;
  const auto solution = open_method(find_method(saved.at("method"))).load(problem, saved["solution"]);
  ComputedReference& reference =
      preparation.reference.emplace(std::dynamic_pointer_cast<const numerics::NodalSolution>(solution),
                                    saved.at("method"), saved.at("origin"), std::vector<ComputedReference::Accuracy>());
  for (const Json& entry : saved.at("accuracies"))
    reference.accuracies.push_back({entry[0], entry[1], entry[2], entry[3]});
  return preparation;
}

bool is_at(const ComputedReference& reference, const std::vector<double>& constants) {
  const numerics::Space& space = reference.solution->space();
  for (int unknown = 0; unknown < space.unknowns(); ++unknown) {
    const auto values = reference.solution->levels().values.middleRows(space.first_dof(unknown), space.count(unknown));
    if ((values.array() - constants[unknown]).abs().maxCoeff() > 1e-8 * reference.accuracies[unknown].size)
      return false;
  }
  return true;
}

/// Newton's method stays at a trivial root. The reference is the root that a disturbance leads to, or else in doubt.
void leave_unstable_root(Problem problem, const UnstableRoot& root, ComputedReference& reference) {
  problem.guesses = root.settled;
  auto other = root.settled.empty() ? std::nullopt : compute_reference(problem);
  if (other && !is_at(*other, root.values)) {
    reference = std::move(*other);
    return;
  }
  for (ComputedReference::Accuracy& accuracy : reference.accuracies) accuracy.error = HUGE_VAL;
}

std::string defect_shown_by(const ComputedReference& reference, const Case& subject) {
  const Problem& problem = subject.problem;
  if (reference.imbalance > problems::balance_tolerance(problem)) {
    return fmt::format(
        "no solution exists: the sources do not balance the fluxes through the boundary, by {:.2g} of the equation's "
        "terms",
        reference.imbalance);
  }
  for (const auto& [side, temperature] : subject.temperatures) {
    const Matrix points = side_rule(problem.domain, side, 16).points;
    const std::vector<problems::Expr> jets = jets_of(temperature);
    const Vector values = evaluate(temperature, points, jets, reference.solution->evaluate(points, jets));
    if (values.minCoeff() >= -1e-3 * reference.accuracies[jets[0].index()].size) continue;
    return fmt::format(
        "no solution has a positive temperature on the radiating side '{}'; if the fourth power there is of something "
        "else, give "
        "a negative guess",
        problem.domain.sides[side].name);
  }
  return "";
}

Preparation compute(const Case& subject) {
  const Problem& problem = subject.problem;
  if (is_resonant(problem)) {
    return {.defect =
                "the problem is at resonance: without its data it has a solution other than zero, so with them it has "
                "none or "
                "infinitely many. Move the coefficient off the eigenvalue"};
  }
  Preparation preparation;
  const std::optional<UnstableRoot> root = unstable_trivial_root(problem);
  if (root) preparation.unstable_root = root->values;
  if (has_own_answer(subject)) return preparation;
  fmt::print(stderr, "{} has no exact solution; computing a reference\n", subject.name);
  std::optional<ComputedReference>& reference = preparation.reference = compute_reference(problem);
  if (!reference) return preparation;
  if (root && is_at(*reference, root->values)) leave_unstable_root(problem, *root, *reference);
  preparation.defect = defect_shown_by(*reference, subject);
  return preparation;
}

}  // namespace

bool needs_solving(const Case& subject) { return !has_own_answer(subject) || !subject.problem.domain.has_time(); }

Preparation preparation_of(const Case& subject, const fs::path& folder) {
  if (!needs_solving(subject)) return {};
  const fs::path cached = file_in(cache_folder(), subject);
  for (const fs::path& file : {folder.empty() ? fs::path() : file_in(folder, subject), cached}) {
    if (const auto saved = results::read_packed(file)) return from_json(*saved, subject.problem);
  }
  Preparation preparation = compute(subject);
  try {
    results::write_packed(cached, to_json(preparation));
  } catch (const std::system_error& error) {
    if (preparation.reference) fmt::print(stderr, "the reference is not cached: {}\n", error.what());
  }
  return preparation;
}

void prepare_in(const fs::path& folder, const Case& subject) {
  if (!needs_solving(subject) || results::read_packed(file_in(folder, subject))) return;
  results::write_packed(file_in(folder, subject), to_json(preparation_of(subject)));
}

}  // namespace pdetrial::harness
