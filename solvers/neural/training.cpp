#include "solvers/neural/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/neural/batches.hpp"
#include "solvers/neural/network_solution.hpp"

namespace pdetrial::neural {
namespace {

using solvers::Options;
using solvers::Termination;

/// Mean squares of normalised residuals: where training stops, and the most that may be called converged.
constexpr double negligible_loss = 1e-26;
constexpr double converged_loss = 1e-12;

std::unique_ptr<Engine> make_engine(const ModuleFactory& module, const Network& network, const Options& options) {
  const Precision precision = options.is("precision", "float32") ? Precision::float32 : Precision::float64;
  return options.is("engine", "fused") ? make_fused_engine(network, precision)
                                       : make_torch_engine(network, precision, options.word("device"), module);
}

std::unique_ptr<Optimiser> make_optimiser(const Recipe& recipe, const Network& network, const Options& options) {
  if (recipe.optimiser) return recipe.optimiser(network, options);
  if (options.is("optimizer", "adam")) return make_adam(options.number("learning_rate"));
  if (options.is("optimizer", "sgd")) return make_sgd(options.number("learning_rate"));
  return options.is("optimizer", "lbfgs") ? make_lbfgs() : make_gauss_newton();
}

class Trainer {
 public:
  Trainer(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor)
      : recipe_(recipe),
        task_(task),
        options_(task.options),
        domain_(task.problem.domain),
        monitor_(monitor),
        random_(task.seed),
        scales_(task.problem),
        network_(network_of(task.problem, options_)),
        trial_(make_trial(task.problem, scales_, recipe.conditions, task.given_lift)),
        terms_(recipe.loss({task.problem, scales_, trial_, options_})),
        draw_(recipe.module ? draw_module(recipe.module, network_, random_.bits()) : ModuleDraw()),
        module_(recipe.module ? with_draw(recipe.module, draw_) : nullptr),
        engine_(make_engine(module_, network_, options_)),
        resamples_(recipe.fresh_points && (options_.is("optimizer", "adam") || options_.is("optimizer", "sgd"))),
        objective_(terms_, trial_, network_, *engine_, !resamples_) {
    weights_ = module_                  ? initial_weights_of(module_, network_)
               : recipe.initial_weights ? recipe.initial_weights(network_, options_, random_)
                                        : glorot_weights(network_, random_);
    weights_.conservativeResizeLike(Vector::Zero(weights_.size() + trial_.scalars));
    sample(objective_, recipe.sampler, random_);
    if (recipe.validation)
      sample(validation_.emplace(terms_, trial_, network_, *engine_, true), recipe.validation, random_,
             [](int count) { return std::min(count, 1024); });
  }

  solvers::Outcome run() {
    const auto batch = options_.is("batch", "all") ? std::nullopt : std::optional<Index>(options_.whole("batch"));
    Batches batches(objective_, batch, random_);
    const auto optimiser = make_optimiser(recipe_, network_, options_);
    const double steps = options_.has("epochs") ? options_.number("epochs") * static_cast<double>(batches.per_epoch())
                                                : options_.find("steps").value_or(HUGE_VAL);
    const double polish = options_.number("lbfgs_steps");
    monitor_.end_setup();

    if (!task_.problem.guesses.empty()) fit_guesses();
    first_share_ = polish == 0 ? 1 : 0.5;
    bool stuck = optimise(*optimiser, batches, steps, true);
    if (polish > 0) {
      objective_.select_all();
      Batches whole(objective_, std::nullopt, random_);
      stuck = optimise(*make_lbfgs(), whole, std::isfinite(steps) ? polish : HUGE_VAL, false);
    }
    if (validation_) {
      validate();
      weights_ = best_weights_;
    }
    solvers::Outcome outcome{
        .solution = solution(), .steps = steps_, .unknowns = weights_.size(), .points = count_points()};
    outcome.residual_evaluations = evaluations();
    monitor_.off_clock([&] { conclude(stuck, outcome); });
    return outcome;
  }

 private:
  [[nodiscard]] int count_for(int side) const {
    if (side == Request::inside) return options_.whole("points");
    if (domain_.is_initial(side)) return options_.whole("initial_points");
    if (domain_.dimension() == 1) return 1;
    // The boundary's points are shared out equally among the sides of a box, and by length around a region.
    double share = 0.5 / domain_.space_dimension();
    if (!domain_.is_box()) {
      double perimeter = 0;
      for (const problems::Curve& curve : domain_.outline()) perimeter += length_of(curve);
      share = length_of(domain_.outline()[side]) / perimeter;
    }
    return std::max(domain_.is_box() ? 1 : 8,
                    static_cast<int>(std::lround(share * options_.number("boundary_points"))));
  }

  void sample(
      Objective& objective, const Sampler& sampler, Random& random,
      int (*resized)(int) = [](int count) { return count; }) const {
    for (int i = 0; i < objective.terms(); ++i) {
      const Term& term = terms_[i];
      const Rule rule = term.points ? equally_weighted(*term.points)
                                    : sampler({domain_, term.side, resized(count_for(term.side)), random});
      if (rule.points.rows() == 0)
        throw solvers::RunError(solvers::Status::failed, "no training point lies inside the domain; use a finer grid");
      objective.set_points(i, rule);
    }
  }

  /// Moves the network to the problem's guesses, which then play no further part.
  void fit_guesses() {
    constexpr int points = 512;
    constexpr int most_steps = 300;
    constexpr double near_enough = 1e-4;
    Term term{.expressions = {}};
    for (const auto& [unknown, guess] : task_.problem.guesses)
      term.expressions.push_back((Expr::jet(unknown) - guess) / scales_.size(unknown));
    Objective fit({term}, trial_, network_, *engine_, true);
    fit.set_points(0, random_points({domain_, Request::inside, points, random_}));
    // A recipe's own optimiser may leave some of the weights alone.
    const auto optimiser = recipe_.optimiser ? recipe_.optimiser(network_, options_) : make_lbfgs();
    for (int step = 0; step < most_steps; ++step) {
      const auto [loss, stuck] = optimiser->step(fit, weights_, (step + 0.5) / most_steps);
      if (stuck || !(loss > near_enough)) break;
    }
  }

  [[nodiscard]] std::shared_ptr<NetworkSolution> solution() const {
    return std::make_shared<NetworkSolution>(network_, trial_, weights_, recipe_.module, draw_);
  }

  [[nodiscard]] long evaluations() const {
    return objective_.evaluations() + (validation_ ? validation_->evaluations() : 0);
  }

  void validate() {
    if (!validation_) return;
    if (const double loss = validation_->value(weights_); !(loss >= best_loss_))
      std::tie(best_loss_, best_weights_) = std::tie(loss, weights_);
  }

  /// Takes steps until they, or this stage's share of the time, run out. Returns whether it stopped for want of
  /// progress.
  bool optimise(Optimiser& optimiser, Batches& batches, double steps, bool first_stage) {
    const double start = first_stage ? 0 : first_share_;
    const double share = first_stage ? first_share_ : 1 - first_share_;
    for (long step = 0;; ++step) {
      const double progress =
          std::max((static_cast<double>(step) + 0.5) / steps, (monitor_.time_spent() - start) / share);
      if (progress >= 1) return false;
      if (first_stage && resamples_ && step > 0 && batches.at_epoch_start()) {
        sample(objective_, recipe_.sampler, random_);
        batches.restart();
      }
      batches.next();
      const auto [loss, stuck] = optimiser.step(objective_, weights_, progress);
      ++steps_;
      if (!std::isfinite(loss))
        throw solvers::RunError(solvers::Status::diverged, fmt::format("the loss is not finite at step {}", steps_));
      if (batches.at_epoch_start()) validate();
      checkpoint(loss, start + share * progress);
      if (stuck || (std::abs(loss) < negligible_loss && batches.per_epoch() == 1)) return true;
      if (first_stage && recipe_.adapt &&
          recipe_.adapt({task_, objective_, weights_, random_, step + 1, progress, loss})) {
        batches.restart();
        optimiser.forget();
      }
    }
  }

  /// Checkpoints double their distance at first, and then come at every tenth of the training.
  void checkpoint(double loss, double progress) {
    monitor_.progress(progress);
    if (progress < next_checkpoint_) return;
    next_checkpoint_ = std::min(2 * progress, progress + 0.1);
    monitor_.off_clock([&] { monitor_.checkpoint({steps_, evaluations(), reported(loss)}, *solution()); });
  }

  [[nodiscard]] solvers::PointCounts count_points() const {
    solvers::PointCounts counts;
    for (int i = 0; i < objective_.terms(); ++i) {
      const int side = terms_[i].side;
      if (!terms_[i].points)
        (side == Request::inside    ? counts.interior
         : domain_.is_initial(side) ? counts.initial
                                    : counts.boundary) += objective_.count(i);
    }
    return counts;
  }

  [[nodiscard]] double reported(double loss) const {
    return recipe_.reported_loss ? recipe_.reported_loss(loss, options_, count_points()) : loss;
  }

  /// A small loss only shows convergence if points that were not trained on bear it out.
  void conclude(bool stuck, solvers::Outcome& outcome) {
    objective_.select_all();
    const double loss = objective_.value(weights_);
    if (!std::isfinite(loss))
      throw solvers::RunError(solvers::Status::diverged, "the loss is not finite after the last step");
    outcome.loss = reported(loss);
    outcome.termination = stuck ? Termination::stalled : Termination::budget;
    if (!std::ranges::all_of(terms_, &Term::squared)) return;
    Random other(random_.bits());
    sample(objective_, random_points, other, [](int count) { return std::min(2 * count + 64, 4000); });
    const double unseen = objective_.value(weights_);
    if (stuck && std::max(loss, unseen) < converged_loss) outcome.termination = Termination::converged;
    if (!(unseen < 1e3 * loss) && !(unseen < 1e-6)) {
      outcome.message = fmt::format(
          "the loss is {:.1e} on the training points but {:.1e} between them; more points may help", loss, unseen);
    } else if (stuck && loss > converged_loss) {
      outcome.message = fmt::format("no step lowers the loss below {:.1e}", loss);
    }
  }

  const Recipe& recipe_;
  const solvers::Task& task_;
  const Options& options_;
  const Domain& domain_;
  solvers::Monitor& monitor_;
  Random random_;
  problems::Scales scales_;
  Network network_;
  Trial trial_;
  std::vector<Term> terms_;
  ModuleDraw draw_;
  ModuleFactory module_;
  std::unique_ptr<Engine> engine_;
  bool resamples_;
  Objective objective_;
  std::optional<Objective> validation_;
  Vector weights_;
  Vector best_weights_;
  double best_loss_ = HUGE_VAL;
  long steps_ = 0;
  /// The first optimiser's share of `max_seconds`.
  double first_share_ = 1;
  double next_checkpoint_ = 0.005;
};

}  // namespace

Network network_of(const Problem& problem, const Options& options) {
  return {problem.domain.axes, options.whole("layers"), options.whole("width"), problem.unknown_count(),
          activation_named(options.word("activation"))};
}

solvers::Outcome train(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor) {
  return Trainer(recipe, task, monitor).run();
}

}  // namespace pdetrial::neural
