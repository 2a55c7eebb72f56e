#include "results/statistics/samples.hpp"

#include <cmath>

namespace pdetrial::results {

Sample sample_of(const Group& records, const Measure& measure) {
  Sample sample;
  for (const Record* record : records) {
    if (record->has_failed()) {
      sample.push_back(HUGE_VAL);
    } else if (const auto value = record->is_ok() ? measure(*record) : std::nullopt) {
      sample.push_back(*value);
    }
  }
  return sample;
}

std::optional<double> finite_median(const Sample& sample) {
  if (sample.empty()) return std::nullopt;
  const double middle = median(sample);
  return std::isinf(middle) ? std::nullopt : std::optional(middle);
}

RankingError ranking_error(const Group& runs) {
  if (std::ranges::any_of(runs, [](const Record* run) { return run->error.relative_l2.has_value(); }))
    return {relative_error_of, "relative L2 error"};
  return {rms_error_of, "RMS error"};
}

std::vector<Group> best_variants(const Group& runs) {
  const Measure error = ranking_error(runs).measure;
  const auto error_of = [&](const auto& variant) { return median_of(variant.second, error).value_or(HUGE_VAL); };
  std::vector<Group> best;
  for (const auto& label : group_by(runs, &Record::label)) {
    const auto variant = std::ranges::min(group_by(label.second, &Record::variant), {}, error_of);
    if (std::isfinite(error_of(variant))) best.push_back(variant.second);
  }
  return best;
}

std::vector<ObservedOrder> observed_orders(const Group& series) {
  const Measure error = ranking_error(series).measure;
  std::map<double, Group> by_grid;
  for (const Record* run : series) {
    if (const auto grid = run->number("grid")) by_grid[*grid].push_back(run);
  }
  std::vector<ObservedOrder> orders;
  double coarse_grid = 0;
  std::optional<double> coarse;
  for (const auto& [grid, runs] : by_grid) {
    const std::optional<double> fine = median_of(runs, error);
    if (coarse > 0 && fine > 0 && runs[0]->can_be_ranked())
      orders.push_back({runs[0], std::log(*coarse / *fine) / std::log((grid - 1) / (coarse_grid - 1))});
    coarse_grid = grid;
    coarse = fine;
  }
  return orders;
}

}  // namespace pdetrial::results
