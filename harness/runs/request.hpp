#pragma once

#include "harness/methods/registry.hpp"
#include "problems/case.hpp"
#include "results/records/query.hpp"

namespace pdetrial::harness {

/// A run, as data that can be handed to a worker or a cluster.
struct Request {
  results::RunPlan plan{};
  /// The output folder, which holds the problem's copy and its preparation. A run in a worker needs one.
  std::string folder{};
  /// Whether the solution is stored there.
  bool stores_solution = true;
  int repeats = 1;
  int threads = 1;
  std::vector<std::vector<double>> probes{};
  /// Files to which the solution is written, as CSV or VTK.
  std::vector<std::string> exports{};
};

/// A method with its settings, on one case: all of a run but its seed.
class Variant {
 public:
  /// Throws InputError on settings that the method does not accept.
  Variant(const problems::Case& subject, const Method& method, const Settings& settings, const std::string& label = {},
          const Json& extra = Json::object(), const results::Paths& swept = {});

  /// The seed is ignored by a deterministic method.
  [[nodiscard]] results::RunPlan plan(std::uint64_t seed) const;

 private:
  results::RunPlan plan_;
  /// All that decides the result, but for the seed.
  std::string identity_;
  bool seeded_;
};

/// Copies a case's files into an output folder, unless they are there.
void store_case(const problems::Case& subject, const fs::path& folder);

/// The copy of a run's problem in its output folder.
TextFile stored_problem(const results::RunPlan& run, const fs::path& folder);

/// The threads for each of `jobs` runs at once, none of which is given more than its share of the cores.
int threads_for(const results::RunPlan& run, int jobs);

/// A rough guess of a run's seconds, for progress and for packing runs into tasks.
double expected_seconds(const results::RunPlan& run);

}  // namespace pdetrial::harness
