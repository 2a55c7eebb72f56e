#pragma once

#include "harness/runs/run.hpp"

namespace pdetrial::harness {

struct SolveOptions : RunOptions {
  /// The output folder that the run is added to, if any.
  fs::path out{};
  /// Whether a folder that holds other things may be written to.
  bool force = false;
  /// Files to which the solution is written, as CSV or VTK.
  std::vector<std::string> exports{};
  /// Whether the caller has a use for `Run::solution`.
  bool needs_solution = true;
};

/// As `run`, with limits and files. The run goes to a worker if it has a limit, or is a plug-in's, which may crash. Its
/// solution then comes back as a stored one does. An outside method's stays in its own process, so that only goes to a
/// worker if the solution is not needed. `memory` is as in `Host`.
Run solve(const PreparedCase& prepared, const Method& method, const SolveOptions& options,
          const Observer& observer = {}, MemoryMeter* memory = nullptr);

}  // namespace pdetrial::harness
