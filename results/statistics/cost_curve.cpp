#include "results/statistics/cost_curve.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace pdetrial::results {

Measure measure_of(Cost cost) {
  if (cost == Cost::seconds) return seconds_of;
  return [](const Record& run) -> std::optional<double> { return run.residual_evaluations; };
}

CostCurve::CostCurve(const Group& variant, const Group& series, Cost cost, const Metric& metric) {
  const Measure cost_of_run = measure_of(cost);
  for (const Record* run : variant) {
    std::vector<Point>& points = by_seed_[run->seed];
    if (!run->is_ok() || !metric.is_headline()) continue;
    double until = cost_of_run(*run).value_or(0);
    for (const HistoryEntry& entry : std::views::reverse(run->history)) {
      const auto spent = cost == Cost::seconds ? entry.seconds : std::optional<double>(entry.residual_evaluations);
      if (spent && entry.error) points.push_back({*spent, *entry.error, std::exchange(until, *spent)});
    }
  }
  for (const Record* run : filtered(series, &Record::is_ok)) {
    const auto points = by_seed_.find(run->seed);
    const auto spent = cost_of_run(*run);
    const auto error = metric(*run);
    if (points != by_seed_.end() && spent && error) points->second.push_back({*spent, *error, HUGE_VAL});
  }
}

std::optional<double> CostCurve::median_of_least(const std::function<double(const Point&)>& value) const {
  Sample sample;
  for (const auto& entry : by_seed_) {
    double& least = sample.emplace_back(HUGE_VAL);
    for (const Point& point : entry.second) least = std::min(least, value(point));
  }
  return finite_median(sample);
}

std::optional<double> CostCurve::error_at(double cost) const {
  return median_of_least(
      [&](const Point& point) { return point.cost <= cost && cost < point.until ? point.error : HUGE_VAL; });
}

std::optional<double> CostCurve::cost_of(double error) const {
  return median_of_least([&](const Point& point) { return point.error <= error ? point.cost : HUGE_VAL; });
}

}  // namespace pdetrial::results
