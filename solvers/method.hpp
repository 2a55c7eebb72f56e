#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/status.hpp"
#include "problems/problem.hpp"
#include "solvers/monitor.hpp"
#include "solvers/options.hpp"
#include "solvers/solution.hpp"

/// The one contract between the harness and every method.
namespace pdetrial::solvers {

using pdetrial::PointCounts;
using pdetrial::RunError;
using pdetrial::Status;
using pdetrial::Termination;
using problems::Domain;
using problems::Problem;

struct Task {
  const Problem& problem;
  Options options;
  std::uint64_t seed = 0;
  /// Empty unless the run asks for `lift = "exact"`, which labels it: the exact solution, to be used as the lift.
  std::vector<Expr> given_lift{};
  /// The study's `extra`, as JSON text.
  std::string extra = "{}";
};

struct Outcome {
  std::shared_ptr<const Solution> solution;
  Termination termination = Termination::converged;
  /// What a reader of the result should know.
  std::string message{};
  long steps = 0;
  /// Weights or degrees of freedom.
  long unknowns = 0;
  PointCounts points{};
  long residual_evaluations = 0;
  double loss = 0;
  /// The relative error that rounding alone leaves in the solution, where the method can tell.
  std::optional<double> rounding{};
  /// The order at which the L2 error should fall with the grid, for a smooth solution.
  std::optional<int> expected_order{};
  /// For a method with a `tolerance`: its own estimate of each unknown's relative L2 error, infinite where it has none.
  std::vector<double> estimates{};
  /// What such a method chose: "grid 65, 12 steps".
  std::string resolution{};
  /// The uniform source that had to be added for the data to balance, as a share of the equation's terms.
  double imbalance = 0;
  /// Off the clock: starting a process and loading its libraries.
  double startup_seconds = 0;
};

[[noreturn]] inline void unsupported(const std::string& reason) { throw RunError(Status::unsupported, reason); }

struct MethodInfo {
  std::string name;
  std::string summary;
  /// Whether the result depends on the seed.
  bool seeded = false;
  /// Whether it counts as a classical baseline in comparisons.
  bool classical = false;
  /// Beside these, the harness gives every method `threads`, `max_seconds` and the limits.
  std::vector<Option> options;
};

class Method {
 public:
  virtual ~Method() = default;

  [[nodiscard]] virtual MethodInfo info() const = 0;
  /// Fills in the defaults that depend on the problem. Throws InputError on options that do not go together.
  virtual void complete(const Problem& problem, Options& options) const = 0;
  /// Calls `unsupported` with the reason if the method cannot treat the problem. It never solves something nearby.
  virtual void require_support(const Problem& problem, const Options& options) const = 0;
  /// Expects completed options and a supported problem. Throws RunError where it has no solution to give.
  [[nodiscard]] virtual Outcome solve(const Task& task, Monitor& monitor) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Solution> load(const Problem& problem, const Json& saved) const = 0;
};

using Methods = std::vector<std::unique_ptr<Method>>;

/// The option `grid`, which every method has.
Option grid_option(Value fallback = {});
/// Throws InputError, before anything is allocated, if `size` things are more than `limit`.
void require_at_most(double size, double limit, const std::string& things);

}  // namespace pdetrial::solvers
