#include "solvers/numerics/search.hpp"

#include <fmt/format.h>

#include <array>

#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/latent_heat.hpp"
#include "solvers/numerics/structure.hpp"
#include "solvers/numerics/yardsticks.hpp"

namespace pdetrial::numerics {

double most_unknowns(const Domain& domain) {
  return (domain.has_time() ? std::array{1e5, 2e5, 4e4} : std::array{2e5, 5e5, 1.5e5}).at(domain.space_dimension() - 1);
}

Search::Search(const Problem& problem, double tolerance)
    : problem_(problem),
      tolerance_(tolerance),
      meter_(problem, DistanceMeter::Care::quick),
      sizes_(problem.unknown_count()) {
  const problems::Scales scales(problem);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    sizes_[unknown] = std::hypot(scales.size(unknown), scales.offset(unknown));
    left_out_.push_back(is_latent_heat(problem, unknown) ||
                        (is_multiplier(problem, unknown) && has_jump_in_given_values(problem)));
  }
}

std::optional<solvers::Outcome> Search::attempt(const std::function<solvers::Outcome()>& solve) {
  if (is_out_of_time()) return std::nullopt;
  try {
    solvers::Outcome outcome = solve();
    steps_ += outcome.steps;
    evaluations_ += outcome.residual_evaluations;
    return outcome;
  } catch (const RunError& error) {
    if (error.status() == Status::unsupported) throw;
    failure_ = error;
    return std::nullopt;
  }
}

Vector Search::gap(const solvers::Outcome& coarse, const solvers::Outcome& fine) {
  const Distance distance = meter_(nodal_solution_of(coarse), nodal_solution_of(fine), 1.0 / 64);
  zeros_ = scales_of_zeros(problem_, distance.size, distance.difference);
  Vector gaps = Vector::Zero(sizes_.size());
  for (int unknown = 0; unknown < gaps.size(); ++unknown) {
    sizes_[unknown] = zeros_[unknown].value_or(distance.size[unknown]);
    // An error that grows with time peaks at a few times its mean. Far more than that shows a wave that both have lost.
    if (!leaves_out(unknown))
      gaps[unknown] = std::max(distance.difference[unknown], distance.lasting[unknown] / 5) / sizes_[unknown];
  }
  return gaps;
}

void Search::offer(solvers::Outcome outcome, const Vector& estimates) {
  const double estimate = estimates.allFinite() ? estimates.maxCoeff() : HUGE_VAL;
  if (estimate > estimate_) return;
  outcome.estimates.assign(estimates.begin(), estimates.end());
  estimate_ = estimate;
  best_ = std::move(outcome);
}

solvers::Outcome Search::conclude(Obstacle obstacle) {
  if (!best_)
    throw failure_.value_or(RunError(Status::failed, "the coarsest grid that sees all the data is too large"));
  solvers::Outcome outcome = *best_;
  outcome.steps = steps_;
  outcome.residual_evaluations = evaluations_;
  outcome.expected_order.reset();
  if (is_done() && !is_blind_) return outcome;

  std::string cause = "a finer grid would pass the limits";
  if (obstacle == Obstacle::rounding) cause = "rounding keeps a finer grid from doing better";
  if (obstacle == Obstacle::failure) cause = fmt::format("a finer solve failed ({})", failure_->what());
  if (is_out_of_time()) cause = "max_seconds ran out";
  if (is_blind_) cause = "the data have detail that no grid within the limits sees";
  const bool has_estimate = std::isfinite(estimate_) && !is_blind_;
  if (!has_estimate) std::ranges::fill(outcome.estimates, HUGE_VAL);
  outcome.termination = obstacle == Obstacle::rounding ? Termination::stalled : Termination::budget;
  outcome.message =
      fmt::format("the tolerance was not reached: {}, and {}{}{}",
                  has_estimate ? fmt::format("the estimated error is {:.1e}", estimate_) : "the error has no estimate",
                  cause, outcome.message.empty() ? "" : "; ", outcome.message);
  return outcome;
}

}  // namespace pdetrial::numerics
