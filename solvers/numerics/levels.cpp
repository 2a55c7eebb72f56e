#include "solvers/numerics/levels.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/status.hpp"
#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::numerics {

void LevelStore::add(double time, Vector values) {
  if (static_cast<double>(levels_.size()) * static_cast<double>(values.size()) > most_values_)
    throw RunError(Status::failed,
                   fmt::format("at t = {:.4g} there are more than {:.0e} values to store", time, most_values_));
  if (!levels_.empty()) ++loose_steps_;
  levels_.push_back({time, std::move(values)});
  // A panel's worth of steps stays loose, so that every stretch between joints has a full set of levels.
  if (allowed_.size() == 0 || loose_steps_ < 2 * steps_in_a_panel) return;
  loose_steps_ -= steps_in_a_panel;
  ++panels_;
  while (panels_ >= 2 && merge_last_panels()) --panels_;
}

void LevelStore::add_joint() {
  levels_.back().is_joint = true;
  panels_ = loose_steps_ = 0;
}

bool LevelStore::merge_last_panels() {
  const auto first = levels_.end() - 1 - loose_steps_ - 2 * steps_in_a_panel;
  std::array<double, steps_in_a_panel + 1> kept_times{};
  for (int i = 0; i <= steps_in_a_panel; ++i) kept_times[i] = first[2 * i].time;
  const double step = (kept_times.back() - kept_times.front()) / steps_in_a_panel;
  for (int i = 0; i < steps_in_a_panel; ++i) {
    if (std::abs(kept_times[i + 1] - kept_times[i] - step) > 1e-3 * step) return false;
  }
  for (int dropped = 1; dropped < 2 * steps_in_a_panel; dropped += 2) {
    std::array<double, steps_in_a_panel + 1> weights{};
    lagrange_weights(kept_times, first[dropped].time, 0, weights);
    Vector miss = first[dropped].values;
    for (int i = 0; i <= steps_in_a_panel; ++i) miss -= weights[i] * first[2 * i].values;
    if (!(miss.array().abs() <= allowed_.array()).all()) return false;
  }
  for (int i = 1; i <= steps_in_a_panel; ++i) first[i] = {first[2 * i].time, std::move(first[2 * i].values)};
  first->is_joint = first[steps_in_a_panel].is_joint = true;
  levels_.erase(first + steps_in_a_panel + 1, first + 2 * steps_in_a_panel + 1);
  has_dropped_ = true;
  return true;
}

Levels LevelStore::finish(int order) && {
  const Index count = std::ssize(levels_);
  Levels result{.times = {},
                .values = Matrix(levels_[0].values.size(), count),
                .order = has_dropped_ ? steps_in_a_panel - 1 : order};
  for (int i = 0; i < count; ++i, levels_.pop_front()) {
    result.times.push_back(levels_.front().time);
    result.values.col(i) = levels_.front().values;
    if (levels_.front().is_joint && i > 0 && i + 1 < count) result.joints.push_back(i);
  }
  return result;
}

}  // namespace pdetrial::numerics
