#include "harness/scoring/preparation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/mapping.hpp"
#include "harness/host/installation.hpp"
#include "harness/methods/registry.hpp"
#include "harness/scoring/computed_reference.hpp"
#include "harness/scoring/diagnosis.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/time_direction.hpp"

namespace pdetrial {
namespace {

struct StoredReference {
  std::string method;
  std::string origin;
  Json solution;
  std::vector<harness::ComputedReference::Accuracy> accuracies;
};

struct StoredPreparation {
  std::string defect{};
  std::vector<double> unstable_root{};
  std::optional<StoredReference> reference{};
};

}  // namespace

/// An error may be infinite, which CBOR can hold, though JSON's text cannot.
template <>
struct Mapping<harness::ComputedReference::Accuracy> {
  using Accuracy = harness::ComputedReference::Accuracy;

  static Json write(const Accuracy& accuracy) {
    return {accuracy.error, accuracy.size, accuracy.is_zero, accuracy.is_unbounded};
  }
  static void read(const Json& json, Accuracy& accuracy) {
    accuracy = {json.at(0), json.at(1), json.at(2), json.at(3)};
  }
};

template <>
struct Mapping<StoredReference> {
  static void fields(auto& reference, auto&& field) {
    field("method", reference.method);
    field("origin", reference.origin);
    field("solution", reference.solution);
    field("accuracies", reference.accuracies);
  }
};

template <>
struct Mapping<StoredPreparation> {
  static void fields(auto& preparation, auto&& field) {
    field("defect", preparation.defect);
    field("unstable_root", preparation.unstable_root);
    field("reference", preparation.reference);
  }
};

}  // namespace pdetrial

namespace pdetrial::harness {
namespace {

using problems::Case;
using problems::Problem;

bool has_own_answer(const Case& subject) { return !subject.exact.empty() || subject.reference; }

fs::path file_in(const fs::path& folder, const Case& subject) {
  const std::string code = fingerprint("shared") + code_of_references() + fingerprint("scorer");
  return folder / "references" / (digest(subject.hash() + code) + ".cbor");
}

Json packed(const Preparation& preparation) {
  StoredPreparation stored{.defect = preparation.defect, .unstable_root = preparation.unstable_root};
  if (const auto& reference = preparation.reference)
    stored.reference = {reference->method, reference->origin, reference->solution->save(), reference->accuracies};
  return json_of(stored);
}

Preparation unpacked(const Json& saved, const Problem& problem) {
  const auto stored = from_json<StoredPreparation>(saved);
  Preparation preparation{.defect = stored.defect, .unstable_root = stored.unstable_root};
  if (!stored.reference) return preparation;
  const auto& [method, origin, solution, accuracies] = *stored.reference;
  const auto loaded = find_method(method).solver().load(problem, solution);
  preparation.reference = {std::dynamic_pointer_cast<const numerics::NodalSolution>(loaded), method, origin,
                           accuracies};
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
void leave_unstable_root(const Case& subject, const UnstableRoot& root, ComputedReference& reference,
                         const Observer& observer) {
  Problem problem = subject.problem;
  problem.guesses = root.settled;
  auto other = root.settled.empty() ? std::nullopt : compute_reference(problem, subject.reference_tolerance, observer);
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
    const Matrix points = rule(problems::Region(problem.domain, side), {.per_axis = 16}).points;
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

Preparation compute(const Case& subject, const Observer& observer) {
  const Problem& problem = subject.problem;
  if (is_resonant(problem, observer)) {
    return {.defect =
                "the problem is at resonance: without its data it has a solution other than zero, so with them it has "
                "none or "
                "infinitely many. Move the coefficient off the eigenvalue"};
  }
  Preparation preparation;
  const std::optional<UnstableRoot> root = unstable_trivial_root(problem, observer);
  if (root) preparation.unstable_root = root->values;
  if (has_own_answer(subject)) return preparation;
  observer.say("{} has no exact solution; computing a reference", subject.name);
  std::optional<ComputedReference>& reference = preparation.reference =
      compute_reference(problem, subject.reference_tolerance, observer);
  if (!reference) return preparation;
  if (root && is_at(*reference, root->values)) leave_unstable_root(subject, *root, *reference, observer);
  preparation.defect = defect_shown_by(*reference, subject);
  return preparation;
}

}  // namespace

std::string code_of_references() { return fingerprint("fem") + fingerprint("fdm") + fingerprint("spectral"); }

bool needs_solving(const Case& subject) { return !has_own_answer(subject) || !subject.problem.domain.has_time(); }

Preparation preparation_of(const Case& subject, const fs::path& folder, const Observer& observer) {
  if (!needs_solving(subject)) return {};
  const fs::path cached = file_in(cache_folder(), subject);
  for (const fs::path& file : {folder.empty() ? fs::path() : file_in(folder, subject), cached}) {
    if (const auto saved = read_packed(file)) return unpacked(*saved, forward_in_time(subject.problem));
  }
  Preparation preparation = compute(forward_in_time(subject), observer);
  try {
    write_packed(cached, packed(preparation));
  } catch (const std::system_error& error) {
    if (preparation.reference) observer.say("the reference is not cached: {}", error.what());
  }
  return preparation;
}

void prepare_in(const fs::path& folder, const Case& subject, const Observer& observer) {
  if (!needs_solving(subject) || read_packed(file_in(folder, subject))) return;
  write_packed(file_in(folder, subject), packed(preparation_of(subject, {}, observer)));
}

}  // namespace pdetrial::harness
