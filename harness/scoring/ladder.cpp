#include "harness/scoring/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "fdm/fdm.hpp"
#include "fem/fem.hpp"
#include "solvers/numerics/finest_scales.hpp"
#include "solvers/numerics/shocks.hpp"
#include "solvers/numerics/yardsticks.hpp"

namespace pdetrial::harness {
namespace {

using numerics::Distance;
using numerics::NodalSolution;
using problems::Problem;

/// Differences below this share of the solution need not shrink: they are rounding.
constexpr double plain_rounding = 1e-12;
/// Differences that stop shrinking below this share are rounding too, as a fine grid's condition number makes it.
constexpr double largest_rounding = 1e-7;
/// Between differences that show convergence.
constexpr double slowest_ratio = 0.8;
constexpr double good_enough = 1e-11;

enum Direction : std::uint8_t { in_space, in_time };
/// How often cells and steps have been halved.
using Level = std::array<int, 2>;

int cells_per_piece(const Scheme& scheme, int halvings) { return (scheme.method == "fdm" ? 4 : 1) << halvings; }
int steps_per_piece(int halvings) { return 1 << halvings; }
int nodes_per_cell(const Scheme& scheme) { return scheme.method == "fem" ? scheme.order : 1; }

int first_halvings_in_time(const Problem& problem, const Scheme& scheme) {
  if (!scheme.keeps_pace) return 1;
  const int cells = cells_per_piece(scheme, 0);
  const double steps = numerics::steps_for_shocks(problem, scheme.grading.pieces * cells + 1) / scheme.grading.pieces;
  return static_cast<int>(std::ceil(std::log2(std::clamp<double>(steps, cells, 8 * cells))));
}

struct Rung {
  std::shared_ptr<const NodalSolution> solution;
  double nodes;
  double imbalance;
  double newton_steps;

  [[nodiscard]] double steps() const { return static_cast<double>(solution->levels().values.cols()); }
};

class Ladder {
 public:
  Ladder(const Problem& problem, const Scheme& scheme, const Observer& observer)
      : problem_(problem),
        scheme_(scheme),
        observer_(observer),
        method_(scheme.method == "fem" ? fem::make_method(scheme.grading) : fdm::make_method(scheme.grading)),
        meter_(problem),
        needed_(numerics::nodes_needed(problem, scheme.grading)),
        may_be_unbounded_(problem.unknown_count() > 1 && numerics::has_jump_in_given_values(problem)) {
    if (problem.domain.has_time() && !scheme.keeps_pace) directions_.push_back(in_time);
  }

  std::optional<ComputedReference> climb() {
    if (!find_first_rung()) return std::nullopt;
    while (const auto direction = direction_to_refine()) refine(*direction);
    for (const Direction direction : directions_) {
      if (is_stale_[direction]) measure_again(direction);
    }
    const std::string steps = problem_.domain.has_time() ? fmt::format(", {} steps", top_.steps() - 1) : "";
    const bool imbalance_stays = top_.imbalance > slowest_ratio * coarser_imbalance_;
    return {{.solution = top_.solution,
             .method = scheme_.method,
             .origin = fmt::format("{}, {} {}, {} unknowns{}", scheme_.method,
                                   scheme_.method == "fem" ? "degree" : "order", scheme_.order, top_.nodes, steps),
             .accuracies = accuracies(directions_),
             .imbalance = imbalance_stays ? top_.imbalance : 0}};
  }

 private:
  [[nodiscard]] std::optional<Rung> solve(const Level& level) const {
    const double pieces = scheme_.grading.pieces;
    solvers::Settings settings{{"grid", pieces * cells_per_piece(scheme_, level[in_space]) + 1},
                               {scheme_.method == "fem" ? "degree" : "order", static_cast<double>(scheme_.order)}};
    if (problem_.domain.has_time()) settings["time_steps"] = pieces * steps_per_piece(level[in_time]);
    solvers::Task task{problem_, solvers::Options(method_->info().options, settings)};
    solvers::Monitor monitor(std::nullopt, {.cancelled = observer_.wants_to_stop});
    try {
      method_->require_support(problem_, task.options);
      const solvers::Outcome outcome = method_->solve(task, monitor);
      auto solution = std::dynamic_pointer_cast<const NodalSolution>(outcome.solution);
      if (!solution->levels().values.allFinite()) return std::nullopt;
      return Rung{std::move(solution), static_cast<double>(outcome.unknowns), outcome.imbalance,
                  static_cast<double>(outcome.steps)};
    } catch (const solvers::RunError&) {
      return std::nullopt;
    }
  }

  /// A coarse grid may fail where a finer one does not.
  bool find_first_rung() {
    const int most_halvings = std::array{6, 2, 1}.at(problem_.domain.space_dimension() - 1);
    for (int halvings = 0; halvings <= (problem_.domain.has_time() ? std::min(2, most_halvings) : most_halvings);
         ++halvings) {
      level_ = {halvings, halvings + first_halvings_in_time(problem_, scheme_)};
      if (const auto rung = solve(level_)) {
        top_ = *rung;
        size_ = meter_(*top_.solution, *top_.solution, 1).size;
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] Distance distance(const Rung& coarse, const Rung& fine) const {
    return meter_(*coarse.solution, *fine.solution, scheme_.grading.at_start);
  }

  void refine(Direction direction) {
    Level next = level_;
    ++next[direction];
    if (scheme_.keeps_pace) ++next[in_time];
    const std::optional<Rung> finer = solve(next);
    is_closed_[direction] = !finer;
    if (!finer) return;
    size_ = distances_[direction].emplace_back(distance(top_, *finer)).size;
    if (direction == in_space) coarser_imbalance_ = top_.imbalance;
    is_stale_[direction == in_space ? in_time : in_space] = true;
    is_closed_[direction == in_space ? in_time : in_space] = false;
    level_ = next;
    top_ = *finer;
  }

  /// Differences in space that were taken while the steps still damped every wave say nothing of the final solution.
  void measure_again(Direction direction) {
    std::vector<Distance> distances;
    Rung fine = top_;
    for (Level level = level_; level[direction] > 0 && distances.size() < 3;) {
      --level[direction];
      const std::optional<Rung> coarse = solve(level);
      if (!coarse) break;
      distances.insert(distances.begin(), distance(*coarse, fine));
      fine = *coarse;
    }
    distances_[direction] = std::move(distances);
  }

  [[nodiscard]] bool sees_all(Direction direction) const {
    const bool sees_space = cells_per_piece(scheme_, level_[in_space]) * nodes_per_cell(scheme_) >= needed_.in_space;
    const bool sees_time = steps_per_piece(level_[in_time]) >= needed_.in_time;
    return direction == in_time ? sees_time : sees_space && (sees_time || !scheme_.keeps_pace);
  }

  /// The mean square grows by as much at each halving as at the one before, as that of 1/r does.
  [[nodiscard]] bool is_unbounded(int unknown) const {
    const std::vector<Distance>& all = distances_[in_space];
    if (!may_be_unbounded_ || all.size() < 2) return false;
    const Distance& last = all.back();
    const Distance& before = all[all.size() - 2];
    const bool others_converge = (last.difference.array() < 0.6 * before.difference.array()).any();
    return others_converge && last.difference[unknown] > slowest_ratio * before.difference[unknown] &&
           last.difference[unknown] > 0.01 * last.size[unknown] && last.size[unknown] > before.size[unknown];
  }

  /// Counting the errors in these directions.
  [[nodiscard]] std::vector<ComputedReference::Accuracy> accuracies(const std::vector<Direction>& directions) const {
    Vector noise = Vector::Zero(size_.size());
    for (const Direction direction : directions_) {
      if (!distances_[direction].empty()) noise += distances_[direction].back().difference;
    }
    const std::vector<std::optional<double>> scales = numerics::scales_of_zeros(problem_, size_, noise);
    std::vector<ComputedReference::Accuracy> result;
    for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown)
      result.push_back(
          {0, scales[unknown].value_or(size_[unknown]), scales[unknown].has_value(), is_unbounded(unknown)});
    for (const Direction direction : directions) {
      const double expected = direction == in_space && scheme_.method == "fem"
                                  ? std::pow(0.5, scheme_.order)
                                  : 1.3 * std::pow(0.5, top_.solution->levels().order);
      for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
        const double error = remaining_error(differences(direction, unknown, result), expected, result[unknown].size);
        result[unknown].error += sees_all(direction) ? error : HUGE_VAL;
      }
    }
    return result;
  }

  /// An unknown that does not evolve follows those that do, so what lasts in them counts for it.
  [[nodiscard]] std::vector<double> differences(Direction direction, int unknown,
                                                const std::vector<ComputedReference::Accuracy>& sizes) const {
    std::vector<double> all;
    for (const Distance& distance : distances_[direction]) {
      double lasting = distance.lasting[unknown];
      for (int other = 0; other < distance.lasting.size() && distance.lasting[unknown] == 0; ++other)
        lasting = std::max(lasting, distance.lasting[other] / sizes[other].size * sizes[unknown].size);
      all.push_back(std::max(distance.difference[unknown], lasting));
    }
    return all;
  }

  [[nodiscard]] bool can_afford(Direction direction) const {
    const double nodes = top_.nodes * (direction == in_space ? std::pow(2, problem_.domain.space_dimension()) : 1);
    // Steps that Newton's method finds hard count for more than one.
    constexpr double newton_steps_per_level = 16;
    const double levels =
        problem_.domain.has_time() ? std::max(top_.steps(), top_.newton_steps / newton_steps_per_level) : 1;
    const double steps = levels * (direction == in_time || scheme_.keeps_pace ? 2 : 1);
    return !is_closed_[direction] && nodes <= scheme_.most_nodes && nodes * steps <= scheme_.most_values;
  }

  struct Standing {
    double error = 0;
    double last_difference = 0;
    bool is_at_rounding = true;
  };

  /// Relative, for the worst unknown.
  [[nodiscard]] Standing standing(Direction direction) const {
    const std::size_t count = distances_[direction].size();
    if (count < (problem_.domain.has_time() ? 2 : 1)) return {HUGE_VAL, 1e9 / (1 + static_cast<double>(count)), false};
    const auto all = accuracies({direction});
    Standing worst;
    for (int unknown = 0; unknown < problem_.unknown_count(); ++unknown) {
      const auto& [error, size, is_zero, is_unbounded] = all[unknown];
      if (is_unbounded) continue;
      const std::vector<double> steps = differences(direction, unknown, all);
      const bool has_stalled =
          count > 1 && steps.back() > slowest_ratio * steps[steps.size() - 2] && error < 3 * largest_rounding * size;
      worst = {std::max(worst.error, error / size), std::max(worst.last_difference, steps.back() / size),
               worst.is_at_rounding && (has_stalled || error < good_enough * size)};
    }
    return worst;
  }

  [[nodiscard]] std::optional<Direction> direction_to_refine() const {
    std::vector<std::pair<Standing, Direction>> ranked;
    for (const Direction direction : directions_) ranked.emplace_back(standing(direction), direction);
    std::ranges::sort(ranked, std::greater(),
                      [](const auto& entry) { return std::pair(entry.first.error, entry.first.last_difference); });
    for (const auto& [own, direction] : ranked) {
      const bool would_help = own.error >= 0.1 * ranked[0].first.error;
      if (!own.is_at_rounding && would_help && can_afford(direction)) return direction;
    }
    return std::nullopt;
  }

  const Problem& problem_;
  const Scheme& scheme_;
  const Observer& observer_;
  std::unique_ptr<solvers::Method> method_;
  numerics::DistanceMeter meter_;
  numerics::NodesNeeded needed_;
  bool may_be_unbounded_;
  std::vector<Direction> directions_{in_space};

  Level level_{};
  Rung top_{};
  Vector size_;
  double coarser_imbalance_ = HUGE_VAL;
  /// By direction: between successive grids, the last being `top_`'s; whether the other direction has been refined
  /// since; and whether the next grid could not be solved.
  std::array<std::vector<Distance>, 2> distances_;
  std::array<bool, 2> is_stale_{};
  std::array<bool, 2> is_closed_{};
};

}  // namespace

double ComputedReference::error() const {
  double worst = 0;
  for (const Accuracy& accuracy : accuracies) {
    if (!accuracy.is_unbounded) worst = std::max(worst, accuracy.error / accuracy.size);
  }
  return worst;
}

bool has_room(const Problem& problem, const Scheme& scheme) {
  const problems::Domain& domain = problem.domain;
  const int pieces = scheme.grading.pieces;
  const numerics::Spacing spacing(problem, pieces * cells_per_piece(scheme, 2) + 1, scheme.grading);
  double nodes = problem.unknown_count();
  if (domain.is_box()) {
    for (int axis = 0; axis < domain.space_dimension(); ++axis)
      nodes *= static_cast<double>(spacing.line(axis).positions.size() - 1) * nodes_per_cell(scheme) + 1;
  } else if (scheme.method == "fem") {
    nodes *= fem::count_triangles(numerics::Spacing(problem, pieces + 1, scheme.grading)) * 16 * 0.6 * scheme.order *
             scheme.order;
  }
  const double steps =
      domain.has_time()
          ? static_cast<double>(
                spacing.time_levels(pieces * steps_per_piece(2 + first_halvings_in_time(problem, scheme)), 1)
                    .line.positions.size())
          : 1;
  return nodes <= scheme.most_nodes && nodes * steps <= scheme.most_values;
}

std::optional<ComputedReference> climb(const Problem& problem, const Scheme& scheme, const Observer& observer) {
  return Ladder(problem, scheme, observer).climb();
}

double remaining_error(const std::vector<double>& differences, double expected, double size) {
  const std::size_t count = differences.size();
  if (count == 0) return HUGE_VAL;
  double last = differences[count - 1];
  if (last <= plain_rounding * size) return std::max(2 * last, 1e-14 * size);
  if (count == 1) return HUGE_VAL;
  const double before = differences[count - 2];
  double ratio = last / before;
  if (ratio > slowest_ratio) {
    if (last <= largest_rounding * size) return 3 * last;
    // Where the grid does not follow a joint, differences shrink by fits and starts.
    if (count > 2) ratio = std::max(0.6, std::sqrt(last / differences[count - 3]));
    last = std::max(last, before);
    if (ratio > slowest_ratio) return HUGE_VAL;
  } else if (ratio <= expected) {
    ratio = std::max(ratio, 0.125);
  } else {
    // A slower part, as from a corner, may only be coming to the fore.
    const bool is_steady = count > 2 && ratio < 1.5 * before / differences[count - 3];
    ratio = std::max(ratio, is_steady ? 0.4 : 0.6);
  }
  constexpr double margin = 2;
  return margin * last * ratio / (1 - ratio);
}

}  // namespace pdetrial::harness
