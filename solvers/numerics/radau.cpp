#include "solvers/numerics/radau.hpp"

#include <fmt/format.h>

#include <utility>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/interpolation.hpp"
#include "solvers/numerics/krylov.hpp"
#include "solvers/numerics/radau_stages.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::numerics {
namespace {

constexpr int stages = 5;
/// Newton's errors add up from step to step, so each must be far below the step's own.
constexpr double newton_share = 3e-3;
constexpr int most_newton_steps = 12;
/// The Jacobian is kept while each correction is at most this share of the one before.
constexpr double good_contraction = 0.02;
/// A longer step needs new factors, which a smaller gain than this does not pay for.
constexpr double least_growth = 1.5;
constexpr double most_growth = 4;

int highest_time_order(const Problem& problem) {
  int order = 1;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
    order = std::max(order, time_order(problem, unknown));
  for (const problems::Condition& condition : problem.conditions) {
    for (const Expr& jet : problems::jets_of(condition.residual))
      order = std::max(order, problems::count_along(jet.derivative(), problem.domain.time_axis()));
  }
  return order;
}

class Radau {
 public:
  Radau(const Problem& problem, const Space& space, DiscreteSystem& system, const Dofs& dofs,
        const StepControl& control, State& state, solvers::Monitor& monitor)
      : span_(problem.domain.axes.back()),
        system_(system),
        control_(control),
        state_(state),
        monitor_(monitor),
        stored_(space.size()),
        solver_(scheme_, dofs, highest_time_order(problem)),
        levels_(control.most_values) {
    for (int k = 0; k < problem.unknown_count(); ++k)
      unknowns_.push_back(
          {k, space.first_dof(k), space.count(k), time_order(problem, k) > 0, is_multiplier(problem, k)});
  }

  Evolution run(const std::vector<Stop>& stops) {
    state_.time = span_.lower;
    for (Unknown& unknown : unknowns_) unknown.first_size = unknown.evolves ? unknown.rms_in(state_.rates[0]) : 0;
    const double longest = span_.length() * control_.longest_step(stages + 1);
    double wanted = span_.length() / 8;
    for (const auto& [stop, is_joint] : stops) {
      while (state_.time < stop) wanted = advance(std::min(wanted, longest), stop);
      is_starting_ = is_joint;
    }
    return {std::move(levels_).finish(stages - 1), steps_, newton_steps_};
  }

 private:
  struct Unknown {
    int index;
    Index first;
    Index count;
    bool evolves;
    /// A pressure is a derivative of the rest, and so lost to rounding in a short step. It does not choose the steps.
    bool is_multiplier;
    double first_size = 0;
    double peak = 0;

    [[nodiscard]] double rms_in(const Matrix& values) const {
      return values.middleRows(first, count).norm() / std::sqrt(count * values.cols());
    }
  };

  /// The changes of U from the start to each stage, a column each.
  struct Step {
    double length = 0;
    double end = 0;
    Matrix changes{};
  };

  /// Tries one step, and returns the length to try next.
  double advance(double wanted, double stop) {
    monitor_.progress((state_.time - span_.lower) / span_.length());
    require_time(monitor_);
    const double length = fitted_step(wanted, stop - state_.time);
    if (length < 1e-14 * std::max(span_.length(), std::abs(state_.time))) {
      throw RunError(Status::failed, fmt::format("at t = {:.6g} no step is short enough: the solution may blow up or "
                                                 "jump there, or the equations be singular",
                                                 state_.time));
    }
    Step step{length, state_.time + 1.5 * length > stop ? stop : state_.time + length, predicted_changes(length)};
    const bool is_fresh = needs_jacobian_ || system_.has_fixed_jacobian();
    if (!solve_stages(step)) {
      needs_jacobian_ = !system_.has_fixed_jacobian();
      if (is_fresh) last_ = {};  // the prediction may have misled it
      return is_fresh ? length / 3 : length;
    }
    if (is_starting_) restart_algebraic_unknowns(step);
    const double error = error_of(step);
    const double factor = 0.85 * std::pow(error, -1.0 / (stages + 1));
    if (!(error <= 1)) {
      // Data that do not fit together at the start make an error that falls far more slowly than the order says.
      const bool is_rough = is_starting_ && std::exchange(was_rejected_, true);
      return length * (is_rough || !(factor > 0.1) ? 0.1 : factor);
    }
    accept(std::move(step));
    if (factor < 0.9) return length * factor;
    return factor < least_growth ? length : length * std::min(factor, most_growth);
  }

  /// From the polynomial of the step before.
  [[nodiscard]] Matrix predicted_changes(double length) const {
    if (last_.length == 0 || is_starting_) return Matrix::Zero(system_.size(), stages);
    Matrix weights(stages, stages);
    for (int i = 0; i < stages; ++i)
      weights.col(i) = scheme_.weights_at(1 + scheme_.nodes[i + 1] * length / last_.length) - scheme_.weights_at(1);
    return last_.changes * weights;
  }

  /// The changes of U' from the start to each stage.
  [[nodiscard]] Matrix rate_changes(const Step& step) const {
    return (step.changes * scheme_.to_rates / step.length).colwise() - state_.rates[1];
  }

  [[nodiscard]] State stage(const Step& step, const Matrix& rate_changes, int i) const {
    return {i + 1 == stages ? just_before(step.end, step.length) : state_.time + scheme_.nodes[i + 1] * step.length,
            {state_.rates[0] + step.changes.col(i), step.changes * scheme_.to_rates.col(i) / step.length,
             rate_changes * scheme_.to_rates.col(i) / step.length}};
  }

  /// The worst unknown's size, in units of the error that it is allowed.
  [[nodiscard]] double size_of(const Matrix& errors, const Step& step) const {
    if (!errors.allFinite()) return HUGE_VAL;
    const Matrix end = state_.rates[0] + step.changes.rightCols(1);
    double worst = 0;
    for (const Unknown& unknown : unknowns_) {
      const double allowed =
          control_.allowed(unknown.index, unknown.first_size, std::max(unknown.peak, unknown.rms_in(end)));
      if (!unknown.is_multiplier) worst = std::max(worst, unknown.rms_in(errors) / allowed);
    }
    return worst;
  }

  Matrix correction_by_factors(const Step& step) {
    const Matrix rates = rate_changes(step);
    Matrix residuals(system_.size(), stages);
    for (int i = 0; i < stages; ++i) residuals.col(i) = system_.residual(stage(step, rates, i));
    return solver_.correction(residuals);
  }

  Matrix correction_by_krylov(const Step& step) {
    const Corrector by_factors = [&](const Vector& values) -> Vector {
      const Matrix changes = values.reshaped(system_.size(), stages).colwise() - state_.rates[0];
      return correction_by_factors({step.length, step.end, changes}).reshaped();
    };
    const Matrix values = step.changes.colwise() + state_.rates[0];
    return true_correction(by_factors, values.reshaped(), solver_.scale().replicate(stages, 1), system_.is_linear())
        .reshaped(system_.size(), stages);
  }

  /// Newton's method with one Jacobian throughout.
  bool solve_stages(Step& step) {
    const bool is_fresh = std::exchange(needs_jacobian_, false);
    if (is_fresh) solver_.linearise(system_, stage(step, rate_changes(step), stages / 2));
    if (!solver_.factorise(step.length)) return false;
    double before = 0;
    for (int iteration = 0; iteration < most_newton_steps; ++iteration) {
      const Matrix correction =
          system_.approximates_jacobian() ? correction_by_krylov(step) : correction_by_factors(step);
      step.changes += correction;
      ++newton_steps_;
      const double size = size_of(correction, step);
      if (!std::isfinite(size)) return false;
      // With the exact Jacobian only rounding is left, which is a small share of the correction.
      if (size <= newton_share ||
          (system_.has_fixed_jacobian() && size < (system_.approximates_jacobian() ? 1e3 : 1e5)))
        return true;
      if (iteration > 0) {
        const double contraction = size / before;
        needs_jacobian_ = contraction > good_contraction && !system_.has_fixed_jacobian();
        if (contraction > 0.8) return size < 0.3;  // rounding, if it is small
        if (size * contraction / (1 - contraction) <= newton_share) return true;
      }
      before = size;
    }
    return false;
  }

  /// An unknown with no derivative in time has no initial value, and may jump with the data. It starts where its
  /// stages point to.
  void restart_algebraic_unknowns(Step& step) {
    Vector weights(stages);
    lagrange_weights(std::span(scheme_.nodes).subspan(1), 0, 0, std::span(weights.data(), stages));
    for (const Unknown& unknown : unknowns_) {
      if (unknown.evolves) continue;
      auto changes = step.changes.middleRows(unknown.first, unknown.count);
      const Vector jump = changes * weights;
      state_.rates[0].segment(unknown.first, unknown.count) += jump;
      changes.colwise() -= jump;
    }
  }

  /// The polynomial leaves a residual between two stages, and the system's response to that is about its error.
  double error_of(const Step& step) {
    const double place = (scheme_.nodes[stages / 2] + scheme_.nodes[stages / 2 + 1]) / 2;
    const Vector values = scheme_.weights_at(place);
    const Vector slopes = scheme_.weights_at(place, 1) / step.length;
    const Matrix rates = rate_changes(step);
    const Vector velocity = step.changes * slopes;
    // U' has a polynomial of its own, and its gap to the slope of U's counts too.
    const Vector acceleration = rates * slopes + solver_.real_rate() * (velocity - state_.rates[1] - rates * values);
    const State between{state_.time + place * step.length,
                        {state_.rates[0] + step.changes * values, velocity, acceleration}};
    const double error = size_of(solver_.response_to(system_.residual(between)), step);
    // No first step follows a jump, but a short one weighs little in the norm over time.
    return is_starting_ ? error * std::min(1.0, 4 * std::sqrt(step.length / span_.length())) : error;
  }

  void accept(Step step) {
    if (is_starting_) {
      levels_.add(state_.time, state_.rates[0].head(stored_));
      levels_.add_joint();
    }
    for (int i = 0; i < stages; ++i) {
      levels_.add(i + 1 == stages ? step.end : state_.time + scheme_.nodes[i + 1] * step.length,
                  (state_.rates[0] + step.changes.col(i)).head(stored_));
    }
    levels_.add_joint();
    state_ = stage(step, rate_changes(step), stages - 1);
    state_.time = step.end;
    for (Unknown& unknown : unknowns_) unknown.peak = std::max(unknown.peak, unknown.rms_in(state_.rates[0]));
    last_ = is_starting_ ? Step() : std::move(step);
    is_starting_ = was_rejected_ = false;
    ++steps_;
  }

  const problems::Axis& span_;
  DiscreteSystem& system_;
  const StepControl& control_;
  State& state_;
  solvers::Monitor& monitor_;
  Index stored_;
  std::vector<Unknown> unknowns_;
  RadauScheme scheme_{stages};
  StageSolver solver_;
  LevelStore levels_;

  /// The step before, where the solution is smooth across both; otherwise it has no length.
  Step last_;
  /// Whether the next step is the first, or the first after a joint; and whether such a one has been turned down.
  bool is_starting_ = true;
  bool was_rejected_ = false;
  bool needs_jacobian_ = true;
  long steps_ = 0;
  long newton_steps_ = 0;
};

}  // namespace

Evolution evolve(const Problem& problem, const Space& space, DiscreteSystem& system, const Dofs& dofs,
                 const StepControl& control, State& state, solvers::Monitor& monitor) {
  return Radau(problem, space, system, dofs, control, state, monitor).run(stops_of(problem));
}

}  // namespace pdetrial::numerics
