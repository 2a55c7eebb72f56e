#pragma once

#include "harness/scoring/computed_reference.hpp"
#include "results/record.hpp"
#include "solvers/method.hpp"

namespace pdetrial::harness {

using results::Json;

/// The one scorer. It holds a problem's answer, and the points on which every method is measured.
class Scorer {
 public:
  /// Computes a reference where the case has none. `subject` must outlive it.
  explicit Scorer(const problems::Case& subject);

  /// The record's `error`, `errors`, `residual`, `reference` and `caveats`.
  /// Throws RunError where the solution is not finite.
  [[nodiscard]] Json score(const solvers::Outcome& outcome, int grid) const;
  /// The relative L2 error alone, for the history.
  [[nodiscard]] Json relative_error(const solvers::Solution& solution) const;
  /// The answer anywhere, a column for each unknown; nothing where it is only known at the points of a file.
  [[nodiscard]] std::optional<Matrix> answer_at(const Matrix& points) const;

 private:
  /// An entry of `errors` for each unknown.
  [[nodiscard]] std::vector<Json> errors_of(const Matrix& values) const;
  [[nodiscard]] Json residuals_of(const solvers::Solution& solution) const;
  void score_lift(const solvers::Solution& solution, Json& scores) const;

  const problems::Case& subject_;
  std::vector<problems::Expr> unknowns_;
  problems::Rule rule_;
  std::optional<ComputedReference> computed_;
  std::optional<problems::Reference> reference_;
};

}  // namespace pdetrial::harness
