#include "solvers/neural/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/neural/batches.hpp"
#include "solvers/neural/model.hpp"
#include "solvers/neural/training_points.hpp"
#include "solvers/neural/validation.hpp"

namespace pdetrial::neural {
namespace {

using solvers::Options;

/// The mean square of normalised residuals at which training stops.
constexpr double negligible_loss = 1e-26;

std::unique_ptr<Optimiser> make_optimiser(const Recipe& recipe, const Network& network, const Options& options) {
  if (recipe.optimiser) return recipe.optimiser(network, options);
  if (options.is("optimizer", "adam")) return make_adam(options.number("learning_rate"));
  if (options.is("optimizer", "sgd")) return make_sgd(options.number("learning_rate"));
  return options.is("optimizer", "lbfgs") ? make_lbfgs() : make_gauss_newton();
}

/// One optimiser's part of the training.
struct Stage {
  std::unique_ptr<Optimiser> optimiser;
  /// With none, every step sees all the points.
  std::optional<Index> batch;
  double steps;
  /// Its place on a scale that runs from 0 to 1 over the training, and over `max_seconds`.
  double start;
  double share;
  /// Whether points may be drawn again, or moved by the recipe.
  bool changes_points;
};

/// Takes a model through its stages. The monitor and the recipe hear of each step.
class Trainer {
 public:
  Trainer(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor)
      : recipe_(recipe),
        task_(task),
        options_(task.options),
        monitor_(monitor),
        random_(task.seed),
        scales_(task.problem),
        model_(recipe, task, scales_, random_),
        terms_(recipe.loss({task.problem, scales_, model_.trial(), options_})),
        points_(task.problem.domain, terms_, options_),
        resamples_(recipe.fresh_points && (options_.is("optimizer", "adam") || options_.is("optimizer", "sgd"))),
        objective_(model_.objective(terms_, !resamples_)) {
    points_.draw(objective_, recipe.sampler, random_);
    if (!recipe.validation) return;
    validation_.emplace(model_.objective(terms_));
    points_.draw(validation_->objective(), recipe.validation, random_, [](int count) { return std::min(count, 1024); });
  }

  solvers::Outcome run() {
    const std::vector<Stage> stages = plan_stages();
    monitor_.end_setup();
    if (!task_.problem.guesses.empty()) fit_guesses();
    bool stuck = false;
    for (const Stage& stage : stages) stuck = optimise(stage);
    if (validation_) {
      validation_->offer(model_.weights());
      model_.weights() = validation_->best();
    }
    solvers::Outcome outcome{.solution = model_.solution(),
                             .steps = steps_,
                             .unknowns = model_.weights().size(),
                             .points = points_.count(objective_),
                             .residual_evaluations = evaluations()};
    monitor_.off_clock([&] { conclude(stuck, outcome); });
    return outcome;
  }

 private:
  /// The optimiser that the options name and then, if they ask for it, L-BFGS.
  std::vector<Stage> plan_stages() {
    const auto batch = options_.is("batch", "all") ? std::nullopt : std::optional<Index>(options_.whole("batch"));
    const auto per_epoch = static_cast<double>(Batches(objective_, batch, random_).per_epoch());
    const double steps =
        options_.has("epochs") ? options_.number("epochs") * per_epoch : options_.find("steps").value_or(HUGE_VAL);
    const double polish = options_.number("lbfgs_steps");
    std::vector<Stage> stages;
    stages.push_back({.optimiser = make_optimiser(recipe_, model_.network(), options_),
                      .batch = batch,
                      .steps = steps,
                      .start = 0,
                      .share = polish > 0 ? 0.5 : 1,
                      .changes_points = true});
    if (polish > 0) {
      stages.push_back({.optimiser = make_lbfgs(),
                        .batch = std::nullopt,
                        .steps = std::isfinite(steps) ? polish : HUGE_VAL,
                        .start = 0.5,
                        .share = 0.5,
                        .changes_points = false});
    }
    return stages;
  }

  /// Moves the network to the problem's guesses, which then play no further part.
  void fit_guesses() {
    constexpr int points = 512;
    constexpr int most_steps = 300;
    constexpr double near_enough = 1e-4;
    Term term{.expressions = {}};
    for (const auto& [unknown, guess] : task_.problem.guesses)
      term.expressions.push_back((Expr::jet(unknown) - guess) / scales_.size(unknown));
    Objective fit = model_.objective({term});
    fit.set_points(0, random_points({task_.problem.domain, Request::inside, points, random_}));
    // A recipe's own optimiser may leave some of the weights alone.
    const auto optimiser = recipe_.optimiser ? recipe_.optimiser(model_.network(), options_) : make_lbfgs();
    for (int step = 0; step < most_steps; ++step) {
      monitor_.stop_if_cancelled();
      const auto [loss, stuck] = optimiser->step(fit, model_.weights(), (step + 0.5) / most_steps);
      if (stuck || !(loss > near_enough)) break;
    }
  }

  /// Takes steps until they, or the stage's share of the time, run out. Returns whether it stopped for want of
  /// progress.
  bool optimise(const Stage& stage) {
    objective_.select_all();
    Batches batches(objective_, stage.batch, random_);
    for (long step = 0;; ++step) {
      const double progress = std::max((static_cast<double>(step) + 0.5) / stage.steps,
                                       (monitor_.time_spent() - stage.start) / stage.share);
      if (progress >= 1) return false;
      if (stage.changes_points && resamples_ && step > 0 && batches.at_epoch_start()) {
        points_.draw(objective_, recipe_.sampler, random_);
        batches.restart();
      }
      batches.next();
      const auto [loss, stuck] = stage.optimiser->step(objective_, model_.weights(), progress);
      ++steps_;
      if (!std::isfinite(loss))
        throw RunError(Status::diverged, fmt::format("the loss is not finite at step {}", steps_));
      if (validation_ && batches.at_epoch_start()) validation_->offer(model_.weights());
      checkpoint(loss, stage.start + stage.share * progress);
      if (stuck || (std::abs(loss) < negligible_loss && batches.per_epoch() == 1)) return true;
      if (stage.changes_points && recipe_.adapt &&
          recipe_.adapt({task_, objective_, model_.weights(), random_, step + 1, progress, loss})) {
        batches.restart();
        stage.optimiser->forget();
      }
    }
  }

  /// Checkpoints double their distance at first, and then come at every tenth of the training.
  void checkpoint(double loss, double progress) {
    monitor_.progress(progress);
    if (progress < next_checkpoint_) return;
    next_checkpoint_ = std::min(2 * progress, progress + 0.1);
    monitor_.off_clock([&] { monitor_.checkpoint({steps_, evaluations(), reported(loss)}, *model_.solution()); });
  }

  [[nodiscard]] long evaluations() const {
    return objective_.evaluations() + (validation_ ? validation_->evaluations() : 0);
  }

  [[nodiscard]] double reported(double loss) const {
    return recipe_.reported_loss ? recipe_.reported_loss(loss, options_, points_.count(objective_)) : loss;
  }

  /// Adds the final loss, and why training ended. It spends the objective's points.
  void conclude(bool stuck, solvers::Outcome& outcome) {
    objective_.select_all();
    const double loss = objective_.value(model_.weights());
    if (!std::isfinite(loss)) throw RunError(Status::diverged, "the loss is not finite after the last step");
    outcome.loss = reported(loss);
    outcome.termination = stuck ? Termination::stalled : Termination::budget;
    if (!std::ranges::all_of(terms_, &Term::squared)) return;  // an energy is not zero at the solution
    Random other(random_.bits());
    points_.draw(objective_, random_points, other, [](int count) { return std::min(2 * count + 64, 4000); });
    const Ending ending = judge_training(stuck, loss, objective_.value(model_.weights()));
    outcome.termination = ending.termination;
    outcome.message = ending.message;
  }

  const Recipe& recipe_;
  const solvers::Task& task_;
  const Options& options_;
  solvers::Monitor& monitor_;
  Random random_;
  problems::Scales scales_;
  Model model_;
  std::vector<Term> terms_;
  TrainingPoints points_;
  bool resamples_;
  Objective objective_;
  std::optional<BestWeights> validation_;
  long steps_ = 0;
  double next_checkpoint_ = 0.005;
};

}  // namespace

solvers::Outcome train(const Recipe& recipe, const solvers::Task& task, solvers::Monitor& monitor) {
  return Trainer(recipe, task, monitor).run();
}

}  // namespace pdetrial::neural
