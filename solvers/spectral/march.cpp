#include "solvers/spectral/march.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "solvers/spectral/exponential.hpp"
#include "solvers/spectral/panels.hpp"
#include "solvers/spectral/tails.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::steps_in_a_panel;
using solvers::Outcome;

/// Points times unknowns: at one time, and over all steps unless the user sets them.
constexpr double most_points = 2e7;
constexpr double most_work = 3e9;
constexpr double most_steps = 1e7;
/// A panel is kept while its errors are within this factor of those that it aims at.
constexpr double slack = 3;
constexpr int most_steps_between_levels = 128;

/// All that depends on the waves in use.
struct Discretisation {
  Discretisation(const Semilinear& form, const Waves& in_use)
      : waves(in_use),
        symbols(form.symbols(waves)),
        remainder(form, waves, waves, waves.highest().unaryExpr([&](int highest) { return form.points_for(highest); })),
        wider(waves.domain(), 2 * waves.highest()) {}

  Waves waves;
  Spectrum symbols;
  Remainder remainder;
  /// The same for twice as many waves, which shows what the remainder would put into those that are left out.
  Waves wider;
  Spectrum wider_symbols{};
  std::optional<Remainder> wider_remainder{};
};

class March {
 public:
  March(const problems::Problem& problem, const Semilinear& form, const MarchPlan& plan, solvers::Monitor& monitor)
      : domain_(problem.domain),
        span_(domain_.axes.back()),
        form_(form),
        plan_(plan),
        monitor_(monitor),
        peaks_(Eigen::ArrayXd::Zero(problem.unknown_count())) {}

  Outcome run(InitialAmplitudes& initial, const std::vector<numerics::Stop>& stops) {
    start_from(initial);
    monitor_.end_setup();
    for (const numerics::Stop& stop : stops) {
      since_ = time_;
      until_ = stop.time;
      if (plan_.time_steps) {
        take_given_steps();
      } else {
        while (time_ < until_) try_a_panel();
      }
    }
    const Eigen::ArrayXi grid = 2 * most_waves_.head(domain_.space_dimension()) + 1;
    return {.solution = as_solution(std::move(panels_), allowed(output_tolerance_) / 2, plan_.control.most_values),
            .steps = steps_,
            .unknowns = grid.cast<long>().prod() * peaks_.size(),
            .points = {.interior = points_, .initial = grid.cast<long>().prod()},
            .residual_evaluations = evaluations_,
            .loss = NAN,
            .rounding = Eigen::NumTraits<double>::epsilon() * std::sqrt(static_cast<double>(steps_)),
            .estimates = std::vector(plan_.highest_wave ? 0 : peaks_.size(), plan_.output_tolerance),
            .resolution = fmt::format("up to {} waves, {} steps", fmt::join(grid, " by "), steps_)};
  }

 private:
  /// By unknown.
  [[nodiscard]] Eigen::ArrayXd allowed(double tolerance) const {
    numerics::StepControl control = plan_.control;
    control.tolerance = tolerance;
    return Eigen::ArrayXd::NullaryExpr(
        peaks_.size(), [&](Index k) { return control.allowed(static_cast<int>(k), firsts_[k], peaks_[k]); });
  }

  [[nodiscard]] Tails tails_of(const Waves& waves, const Eigen::ArrayXXd& squares) const {
    return {waves, (squares.rowwise() / allowed(plan_.control.tolerance).square().transpose()).rowwise().sum()};
  }

  /// As many as the points that they need can hold.
  [[nodiscard]] Counts filled_up(const Counts& highest) const {
    return highest.unaryExpr([&](int count) { return form_.highest_on(form_.points_for(count)); });
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(Status::failed, fmt::format("at t = {:.6g} {}", time_, cause));
  }

  void use(const Counts& highest, const Waves& before) {
    const Eigen::ArrayXd grid = 2 * highest.head(domain_.space_dimension()).cast<double>() + 1;
    if (!plan_.highest_wave &&
        grid.prod() * std::pow(2, grid.size()) * static_cast<double>(peaks_.size()) > most_points)
      fail("the solution needs more waves than the limit, as one with a jump does");
    const Waves waves(domain_, highest);
    state_ = waves.taken_from(before, state_);
    now_.emplace(form_, waves);
    most_waves_ = most_waves_.max(waves.highest());
  }

  void start_from(InitialAmplitudes& initial) {
    firsts_ = peaks_ = initial.waves().rms(initial.amplitudes());
    const double points = plan_.highest_wave
                              ? std::max(8 * std::pow(2 * *plan_.highest_wave, domain_.space_dimension()), 1e4)
                              : most_points / 2;
    if (!initial.refine(slack * allowed(plan_.control.tolerance), points) && !plan_.highest_wave)
      fail("the initial data need more waves than the limit");
    state_ = initial.amplitudes();
    if (plan_.highest_wave) return use(Counts::Constant(*plan_.highest_wave), initial.waves());
    least_waves_ = filled_up(waves_of_seeds(initial).max(plan_.least_highest_wave));
    use(least_waves_.max(filled_up(tails_of(initial.waves(), initial.lasting_squares()).cut_off_at(1))),
        initial.waves());
  }

  /// A wave of the initial data may be far below the tolerance, and still grow to matter. So all above rounding are
  /// kept that the linear part makes grow, and all the long ones, since the remainder may do so.
  [[nodiscard]] Counts waves_of_seeds(const InitialAmplitudes& initial) const {
    const Waves& waves = initial.waves();
    const Eigen::ArrayXXd squares =
        initial.amplitudes().abs2().rowwise() / (1e-14 * firsts_.max(1e-100)).square().transpose();
    const Eigen::ArrayXXd growing = (form_.symbols(waves).real() * span_.length() > 1).select(squares, 0);
    const int long_waves = std::array{127, 31, 7}.at(waves.dimension() - 1);
    return Tails(waves, squares.rowwise().sum())
        .cut_off_at(1)
        .min(long_waves)
        .max(Tails(waves, growing.rowwise().sum()).cut_off_at(1));
  }

  /// A panel, and by unknown the error that its steps add.
  struct Attempt {
    Panel panel;
    int stride;
    Eigen::ArrayXd step_error{};
  };

  /// `stride` steps lie between two levels.
  Attempt attempt(double end, int stride) {
    monitor_.progress((time_ - span_.lower) / span_.length());
    numerics::require_time(monitor_);
    const int steps = steps_in_a_panel * stride;
    const double length = (end - time_) / steps;
    const ExponentialStep::Rate rate = [&](const Spectrum& state, double time, Spectrum& result) {
      // Data may switch at either end.
      now_->remainder(state,
                      std::clamp(time, -numerics::just_before(-since_, length), numerics::just_before(until_, length)),
                      result);
      evaluations_ += now_->remainder.points();
    };
    Attempt result{{now_->waves, time_, end}, stride, Eigen::ArrayXd::Constant(peaks_.size(), HUGE_VAL)};
    ExponentialStep step(now_->symbols, length);
    Spectrum state = result.panel.levels[0] = state_;
    Spectrum two_before;
    for (int i = 0; i < steps; ++i) {
      if (i + 2 == steps) two_before = state;
      step.advance(state, time_ + i * length, rate);
      work_ += static_cast<double>(now_->remainder.points() * peaks_.size());
      if ((i + 1) % stride > 0) continue;
      if (!std::isfinite(state.abs2().sum())) return result;
      result.panel.levels[(i + 1) / stride] = state;
    }
    // One step of twice the length errs 15 times as much as the last two did.
    step.doubled().advance(two_before, end - 2 * length, rate);
    result.step_error = now_->waves.rms(two_before - state) * (steps / 2.0) / 15;
    return result;
  }

  /// In units of what is allowed. A brief error at the start weighs little in the norm over time.
  [[nodiscard]] double interpolation_error(const Panel& panel, double tolerance) const {
    const double weight = std::min(1.0, std::sqrt(16 * (panel.end - span_.lower) / span_.length()));
    return weight * (panel.interpolation_error() / allowed(tolerance)).maxCoeff();
  }

  /// Of the panel's last state, and of what the remainder would add to it over the panel.
  Tails tails_after(const Panel& panel) {
    Discretisation& now = *now_;
    if (!now.wider_remainder) {
      now.wider_symbols = form_.symbols(now.wider);
      now.wider_remainder.emplace(form_, now.waves, now.wider, now.wider.highest().unaryExpr([](int highest) {
        return fast_size(2 * highest + 2);
      }));
    }
    const double length = panel.end - panel.start;
    Spectrum rates;
    (*now.wider_remainder)(panel.levels.back(), numerics::just_before(panel.end, length), rates);
    const Eigen::ArrayXXd added = rates.abs2() / now.wider_symbols.abs2().max(1 / (length * length));
    const Eigen::ArrayXXd squares = added.max(now.wider.taken_from(now.waves, panel.levels.back()).abs2()) *
                                    lifetimes(now.wider_symbols, panel.end - span_.lower, span_.length());
    return tails_of(now.wider, squares.colwise() * now.wider.multiplicity());
  }

  void keep(Attempt attempt) {
    const long steps = long{steps_in_a_panel} * attempt.stride;
    steps_ += steps;
    points_ += steps * now_->remainder.points();
    time_ = attempt.panel.end;
    state_ = attempt.panel.levels.back();
    peaks_ = peaks_.max(now_->waves.rms(state_));
    stored_ += 2.0 * steps_in_a_panel * static_cast<double>(state_.size());
    if (stored_ > plan_.control.most_values)
      fail(fmt::format("there are more than {:.0e} values to store", plan_.control.most_values));
    panels_.push_back(std::move(attempt.panel));
  }

  void take_given_steps() {
    const double share = (until_ - since_) / span_.length();
    const int all = std::max(1, static_cast<int>(std::ceil(*plan_.time_steps * share / steps_in_a_panel - 1e-9)));
    for (int done = 0, stride = 1; done < all;) {
      stride = std::min(stride, all - done);
      Attempt tried = attempt(std::lerp(since_, until_, static_cast<double>(done + stride) / all), stride);
      if (tried.panel.levels.back().size() == 0)
        fail("the solution is not finite; more time_steps may help, or a tolerance");
      // Levels need not be far more accurate than the steps that lead to them.
      const double weight = std::sqrt((tried.panel.end - tried.panel.start) / span_.length());
      const double of_steps = weight * (tried.step_error / allowed(1)).maxCoeff();
      if (std::isfinite(of_steps)) output_tolerance_ = std::max(output_tolerance_, std::min(0.01 * of_steps, 1e-4));
      const double error = interpolation_error(tried.panel, output_tolerance_);
      if (error <= slack || stride == 1) {
        done += stride;
        keep(std::move(tried));
      }
      stride = std::max(1, static_cast<int>(stride * std::min(2.0, 0.9 * std::pow(error, -1.0 / steps_in_a_panel))));
    }
  }

  void try_a_panel() {
    // A hundredth of the steps shows well enough how fast the time passes.
    const double share_done = (time_ - span_.lower) / span_.length();
    if (work_ > most_work || static_cast<double>(steps_) > most_steps * std::clamp(10 * share_done, 0.01, 1.0))
      fail("the steps are so short that they would pass the limit");
    if (step_ < std::max({1e-14 * span_.length(), 1e-14 * std::abs(time_), 1e-8 * (time_ - since_)}))
      fail("no step is short enough: the solution may blow up there");
    step_ = std::min(step_, span_.length() * plan_.control.longest_step(4) / 2);
    const double whole_steps = steps_in_a_panel * step_;
    if (length_ > whole_steps) length_ = whole_steps * std::min(std::floor(length_ / whole_steps), most_stride_);
    const double length = numerics::fitted_step(length_, until_ - time_);
    const auto stride = static_cast<int>(std::ceil(length / whole_steps * (1 - 1e-5)));
    Attempt tried = attempt(time_ + 1.5 * length > until_ ? until_ : time_ + length, stride);

    const double tolerance = std::max(plan_.control.tolerance, loosest_useful_);
    const double step_error =
        tried.step_error.allFinite() ? (tried.step_error / allowed(tolerance)).maxCoeff() : HUGE_VAL;
    // Near the limit of stability the error jumps, so after a failure the step creeps.
    const double most_growth = panels_since_failure_++ < 4 && !panels_.empty() ? 1.1 : 2;
    step_ = length / (steps_in_a_panel * stride) * std::clamp(0.9 * std::pow(step_error, -0.25), 0.2, most_growth);
    if (step_error > slack) {
      most_stride_ = stride;
      panels_since_failure_ = 0;
      return;
    }
    most_stride_ = std::min(2 * stride, most_steps_between_levels);
    const double output_error = interpolation_error(tried.panel, std::max(plan_.output_tolerance, tolerance));
    length_ = length * std::clamp(0.9 * std::pow(output_error, -1.0 / steps_in_a_panel), 0.2, 3.0);
    if (output_error > slack) return;

    const Tails tails = tails_after(tried.panel);
    const Waves waves = now_->waves;
    const double left_out = tails.beyond(waves.highest());
    if (plan_.highest_wave || left_out <= slack) keep(std::move(tried));
    if (plan_.highest_wave) {
      loosest_useful_ = std::min(1e-4, std::max(loosest_useful_, 0.01 * left_out * plan_.control.tolerance));
    } else if (const Counts highest = waves_for(tails); (highest != waves.highest()).head(waves.dimension()).any()) {
      use(highest, waves);
    }
  }

  /// More as soon as they are needed, and fewer only where many are to spare.
  [[nodiscard]] Counts waves_for(const Tails& tails) const {
    const Counts now = now_->waves.highest();
    const Counts needed = filled_up(tails.cut_off_at(1));
    const Counts ample = filled_up(tails.cut_off_at(0.1));
    return (needed > now).select(needed, ample.min(now)).max(least_waves_);
  }

  const problems::Domain& domain_;
  const problems::Axis& span_;
  const Semilinear& form_;
  const MarchPlan& plan_;
  solvers::Monitor& monitor_;

  std::optional<Discretisation> now_;
  Spectrum state_;
  double time_ = span_.lower;
  /// The stops around it.
  double since_ = 0;
  double until_ = 0;
  /// By unknown, the root mean square at the start, and the largest so far.
  Eigen::ArrayXd firsts_;
  Eigen::ArrayXd peaks_;
  std::vector<Panel> panels_;

  /// What the next panel should have.
  double length_ = span_.length() / 16;
  double step_ = length_ / steps_in_a_panel;
  double most_stride_ = 1;
  int panels_since_failure_ = 0;
  /// Where the user's waves are too few, steps need not be far more accurate than they are.
  double loosest_useful_ = 0;
  double output_tolerance_ = plan_.output_tolerance;

  Counts least_waves_ = Counts::Zero();
  Counts most_waves_ = Counts::Zero();
  long steps_ = 0;
  long points_ = 0;
  long evaluations_ = 0;
  double work_ = 0;
  double stored_ = 0;
};

}  // namespace

Outcome march(const problems::Problem& problem, const Semilinear& form, InitialAmplitudes& initial,
              const std::vector<numerics::Stop>& stops, const MarchPlan& plan, solvers::Monitor& monitor) {
  return March(problem, form, plan, monitor).run(initial, stops);
}

}  // namespace pdetrial::spectral
