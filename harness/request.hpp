#pragma once

#include <memory>

#include "harness/registry.hpp"
#include "problems/case.hpp"

namespace pdetrial::harness {

/// A run, as data that can be handed to a worker or a cluster.
struct Request {
  /// The record as far as it is known beforehand. It names the problem's copy, the method's source and all options.
  Json record;
  /// The output folder. With none, nothing is stored, and the record's `problem_file` is the user's own.
  std::string folder{};
  /// The folder into which `prepare_in` has put the case. With none, the run looks in the cache.
  std::string preparations{};
  int repeats = 1;
  int threads = 1;
  std::vector<std::vector<double>> probes{};
  /// Files to which the solution is written, as CSV or VTK.
  std::vector<std::string> exports{};

  [[nodiscard]] std::string id() const { return record.at("id"); }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, record, folder, preparations, repeats, threads, probes, exports)

/// A method with its settings, on one case: all of a run but its seed.
class Variant {
 public:
  /// Throws InputError on settings that the method does not accept.
  Variant(const problems::Case& subject, const Json& source, const solvers::Settings& settings,
          const std::string& label = {}, const Json& extra = Json::object(),
          const std::vector<std::string>& swept = {});

  [[nodiscard]] bool seeded() const { return seeded_; }
  /// The seed is ignored by a deterministic method.
  [[nodiscard]] Request request(std::uint64_t seed) const;

 private:
  Json record_;
  std::string identity_;
  bool seeded_;
};

/// Copies a case's files into an output folder, unless they are there.
void store_case(const problems::Case& subject, const fs::path& folder);
/// The case of a record. `folder` is its output folder, if it has one.
problems::Case case_of(const Json& record, const fs::path& folder);

/// The threads for each of `jobs` runs at once, none of which is given more than its share of the cores.
int threads_for(const Request& request, int jobs);
/// A rough guess of a run's seconds, for progress and for packing runs into tasks.
double expected_seconds(const Json& record);

}  // namespace pdetrial::harness
