#pragma once

#include "harness/scoring/answer.hpp"
#include "harness/scoring/residuals.hpp"
#include "solvers/method.hpp"

namespace pdetrial::harness {

struct Scored : results::Scores {
  /// Why each caveat that needs a reason was given.
  std::vector<std::string> reasons{};
};

/// The one scorer. It measures every method's solution in the same way, and gives the caveats.
class Scorer {
 public:
  /// Both must outlive it.
  Scorer(const problems::Case& subject, const Preparation& preparation);

  /// `grid` is the run's, for the error at its nodes. Throws RunError where the solution is not finite.
  [[nodiscard]] Scored score(const solvers::Outcome& outcome, bool is_classical, int grid) const;
  /// The relative L2 error alone, on a short rule, for the history.
  [[nodiscard]] std::optional<double> rough_error(const solvers::Solution& solution) const;

 private:
  /// Throws RunError where they are not finite.
  [[nodiscard]] Values values_of(const solvers::Solution& solution) const;
  void add_errors(const Values& solution, int grid, Scored& scores) const;
  void add_lift(const solvers::Solution& solution, Scored& scores) const;
  [[nodiscard]] bool is_at_unstable_root(const Values& solution) const;

  const problems::Case& subject_;
  const Preparation& preparation_;
  Answer answer_;
  ResidualMeter residuals_;
  /// Where the largest value is looked for: a grid with the sides and the middle, and the answer's rule.
  Matrix lookouts_;
};

}  // namespace pdetrial::harness
