#include "solvers/numerics/refinement.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::numerics {
namespace {

using solvers::Outcome;

/// Differences below this need not shrink, and those that stop shrinking below the second are rounding too.
constexpr double plain_rounding = 1e-13;
constexpr double largest_rounding = 1e-7;
constexpr double lowest_order = 0.25;
/// On the sum of the differences to come.
constexpr double margin = 1.25;
/// A grid that is too coarse may fail, so solves go on to this many times the fineness of the first that did.
constexpr double patience = 8;

/// Of the second difference between three solves to the first, where errors fall at this order.
double ratio_of_differences(const std::array<double, 3>& fineness, double order) {
  return (1 - std::pow(fineness[1] / fineness[2], order)) / (std::pow(fineness[1] / fineness[0], order) - 1);
}

class Refiner {
 public:
  Refiner(Search& search, const Refinement& refinement) : search_(search), plan_(refinement) {}

  Outcome run() {
    const double highest_start = plan_.last / (plan_.growth * plan_.growth);
    if (plan_.needed > plan_.last / plan_.growth) search_.distrust();
    double fineness = admissible(std::max(plan_.first, std::min(plan_.needed / plan_.growth, highest_start)));
    int stalls = 0;
    for (double first_failure = HUGE_VAL;;) {
      Resolution resolution{.control = {step_tolerance_for(fineness), search_.sizes()}};
      if (last_) resolution.start = last_->solution;
      if (auto outcome = search_.attempt([&] { return plan_.solve(fineness, resolution); })) {
        add_rung({fineness, resolution.control.tolerance}, std::move(*outcome));
        // Differences may fail to shrink once by chance.
        stalls = is_at_rounding_ ? stalls + 1 : 0;
        if (search_.is_done() || stalls == 2) return search_.conclude(Search::Obstacle::rounding);
      } else {
        first_failure = std::min(first_failure, fineness);
        if (rungs_.size() >= 3 || fineness >= patience * first_failure)
          return search_.conclude(Search::Obstacle::failure);
        // What came before a failure says nothing of the order.
        rungs_.clear();
        last_.reset();
      }
      const double next = std::min(admissible(fineness * growth()), std::floor(plan_.last / plan_.unit) * plan_.unit);
      if (next < std::sqrt(plan_.least_growth) * fineness)
        return search_.conclude(stalls > 0 ? Search::Obstacle::rounding
                                : last_    ? Search::Obstacle::size
                                           : Search::Obstacle::failure);
      fineness = next;
    }
  }

 private:
  struct Rung {
    double fineness;
    double step_tolerance;
    /// By unknown, from the rung before.
    Vector gap{};
  };

  [[nodiscard]] double admissible(double fineness) const {
    return std::ceil(fineness / plan_.unit - 1e-9) * plan_.unit;
  }

  /// It falls as the error in space does, so that each difference shows both.
  [[nodiscard]] double step_tolerance_for(double fineness) const {
    if (rungs_.empty()) return 1e-4;
    const Rung& before = rungs_.back();
    const double gain = std::pow(before.fineness / fineness, plan_.order);
    double enough = search_.tolerance() / 30;
    if (rungs_.size() > 1) enough = std::max(enough, 1e-3 * gain * before.gap.maxCoeff());
    return std::max(1e-14, std::min(before.step_tolerance / 1.5, std::max(before.step_tolerance * gain, enough)));
  }

  void add_rung(Rung rung, Outcome outcome) {
    if (last_) rung.gap = search_.gap(*last_, outcome);
    rungs_.push_back(std::move(rung));
    Vector estimates = Vector::Constant(search_.sizes().size(), HUGE_VAL);
    needed_growth_ = 1;
    is_at_rounding_ = last_.has_value();
    for (int unknown = 0; last_ && unknown < estimates.size(); ++unknown)
      estimates[unknown] = judge(unknown, outcome.estimates.empty() ? 0 : outcome.estimates[unknown]);
    search_.offer(outcome, estimates);
    last_ = std::move(outcome);
  }

  struct Judgement {
    double error = HUGE_VAL;
    /// Zero where the differences show none.
    double order = 0;
    bool has_stalled = false;
  };

  /// Of an unknown's error on the last rung, from the differences alone.
  [[nodiscard]] Judgement by_differences(int unknown) const {
    const std::size_t top = rungs_.size() - 1;
    double gap = rungs_[top].gap[unknown];
    if (top < 2) return gap <= plain_rounding ? Judgement{2 * gap, 0, true} : Judgement();
    const double before = rungs_[top - 1].gap[unknown];
    const std::array fineness{rungs_[top - 2].fineness, rungs_[top - 1].fineness, rungs_[top].fineness};
    Judgement result{.order = order_shown_by(fineness, before, gap, plan_.order)};
    if (result.order > 0) {
      // Two solves may agree by chance, far better than the order allows.
      if (!plan_.may_fall_faster) gap = std::max(gap, before * ratio_of_differences(fineness, plan_.order) / 2);
      // Below the expected order, a slower part may only be coming to the fore.
      const double order = result.order < 0.9 * plan_.order ? 0.85 * result.order : result.order;
      result.error = margin * gap / (std::pow(fineness[2] / fineness[1], order) - 1);
    }
    const double wander = std::max(gap, before);
    if (wander < std::max(largest_rounding, search_.tolerance() / 10))
      result.error = std::min(result.error, 2 * wander);
    result.has_stalled = wander <= plain_rounding || (result.order == 0 && before < largest_rounding);
    return result;
  }

  /// The estimate of an unknown's error, of which the solve knew `known` by itself. It notes what that asks of the
  /// next.
  double judge(int unknown, double known) {
    const auto [error, order, has_stalled] = by_differences(unknown);
    const double estimate = std::max({error, known, Eigen::NumTraits<double>::epsilon()});
    if (estimate <= search_.tolerance()) return estimate;
    is_at_rounding_ = is_at_rounding_ && has_stalled && known <= std::max(error, plain_rounding);
    needed_growth_ = std::max(needed_growth_,
                              order > 0 ? std::pow(estimate / (0.6 * search_.tolerance()), 1 / order) : plan_.growth);
    return estimate;
  }

  /// Equal factors, and as few as will do, since all solves but the last are overhead.
  [[nodiscard]] double growth() const {
    if (rungs_.size() < 3) return plan_.growth;
    const double solves = std::max(1.0, std::ceil(std::log(needed_growth_) / std::log(plan_.most_growth)));
    return std::max(plan_.least_growth, std::pow(needed_growth_, 1 / solves));
  }

  Search& search_;
  const Refinement& plan_;
  std::vector<Rung> rungs_;
  std::optional<Outcome> last_;
  double needed_growth_ = 1;
  bool is_at_rounding_ = false;
};

}  // namespace

Outcome refine(Search& search, const Refinement& refinement) { return Refiner(search, refinement).run(); }

Outcome refine_tolerance(Search& search, const std::function<Outcome(double, Resolution)>& solve) {
  return refine(search, {.solve = [&](double fineness,
                                      Resolution resolution) { return solve(1 / fineness, std::move(resolution)); },
                         .first = std::clamp(1e-3 / search.tolerance(), 100.0, 1e11),
                         .last = 1e14,
                         .order = 0.9,
                         .growth = 30,
                         .least_growth = 6,
                         .most_growth = 200});
}

double order_shown_by(const std::array<double, 3>& fineness, double first_difference, double second_difference,
                      double highest) {
  const auto falls_as_fast = [&](double order) {
    return second_difference <= first_difference * ratio_of_differences(fineness, order);
  };
  if (!falls_as_fast(lowest_order)) return 0;
  double order = highest;
  while (order > lowest_order && !falls_as_fast(order)) order *= 0.98;
  return order;
}

}  // namespace pdetrial::numerics
