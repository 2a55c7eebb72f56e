#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "solvers/numerics/classical.hpp"
#include "solvers/numerics/distance.hpp"

namespace pdetrial::numerics {

/// The most degrees of freedom that a search gives a solve with sparse factors.
double most_unknowns(const solvers::Domain& domain);

/// A classical method's search for a solution within a tolerance. It keeps the best one so far, and counts all the
/// work.
class Search {
 public:
  /// Why a search ended short of its tolerance.
  enum class Obstacle : std::uint8_t { size, rounding, failure };

  /// `problem` must outlive it.
  Search(const solvers::Problem& problem, double tolerance);

  [[nodiscard]] double tolerance() const { return tolerance_; }
  /// By unknown, what its error is relative to, as the last `gap` or `measure` found it.
  [[nodiscard]] const Vector& sizes() const { return sizes_; }
  /// Whether that was the scale of an unknown that is zero.
  [[nodiscard]] bool is_zero(int unknown) const { return zeros_[unknown].has_value(); }
  /// Whether an unknown is left out of the error, as a pressure is under a jumping lid.
  [[nodiscard]] bool leaves_out(int unknown) const { return left_out_[unknown]; }

  /// Nothing where the solve fails. Once the time is up, no more are tried.
  std::optional<solvers::Outcome> attempt(const std::function<solvers::Outcome()>& solve);
  /// Each unknown's relative distance between two solutions.
  Vector gap(const solvers::Outcome& coarse, const solvers::Outcome& fine);
  /// Takes the sizes from one solution.
  void measure(const solvers::Outcome& outcome) { gap(outcome, outcome); }
  /// Keeps a solution, unless an earlier one had lower estimates of its relative errors.
  void offer(solvers::Outcome outcome, const Vector& estimates);
  /// Says that the data have detail which no affordable grid sees, so that no agreement shows anything.
  void distrust() { is_blind_ = true; }

  [[nodiscard]] bool is_done() const { return best_ && estimate_ <= tolerance_; }
  /// The best solution, which says how far the search got. With none, it throws the last failure.
  [[nodiscard]] solvers::Outcome conclude(Obstacle obstacle = Obstacle::size);

 private:
  [[nodiscard]] bool is_out_of_time() const { return failure_ && failure_->status() == Status::timeout; }

  const solvers::Problem& problem_;
  double tolerance_;
  DistanceMeter meter_;
  Vector sizes_;
  std::vector<std::optional<double>> zeros_;
  std::vector<bool> left_out_;
  std::optional<solvers::Outcome> best_;
  double estimate_ = HUGE_VAL;
  std::optional<RunError> failure_;
  bool is_blind_ = false;
  long steps_ = 0;
  long evaluations_ = 0;
};

}  // namespace pdetrial::numerics
