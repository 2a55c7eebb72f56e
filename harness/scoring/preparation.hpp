#pragma once

#include <filesystem>

#include "harness/scoring/ladder.hpp"
#include "problems/case.hpp"

namespace pdetrial::harness {

/// What must be solved for before any run of a case can be scored.
struct Preparation {
  /// Nothing where the case has its own answer, or no classical method gets one.
  std::optional<ComputedReference> reference{};
  /// Why the problem has no one solution; empty if none is known. Every run then fails with it.
  std::string defect{};
  /// Constants that solve the problem but are unstable, by unknown; empty with none.
  std::vector<double> unstable_root{};
};

/// Whether the preparation may take any solving: for a reference, or to diagnose a steady problem.
bool needs_solving(const problems::Case& subject);

/// A fingerprint of the methods that do that solving.
std::string code_of_references();

/// From an output folder, if one is given and has it; or else from the user's cache; or else it is computed and cached.
Preparation preparation_of(const problems::Case& subject, const std::filesystem::path& folder = {},
                           const Observer& observer = {});

/// Puts the preparation into an output folder, where workers and the nodes of a cluster find it.
void prepare_in(const std::filesystem::path& folder, const problems::Case& subject, const Observer& observer);

}  // namespace pdetrial::harness
