#include "results/cost_curve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pdetrial::results {

CostCurve::CostCurve(const Group& variant, const Group& series, const std::string& cost, const std::string& metric) {
  for (const Json* run : variant) {
    auto& points = by_seed_[text_of(field(*run, "seed"))];
    double until = number(*run, cost).value_or(0);
    const Json& history = run->at("history");
    for (auto entry = history.rbegin(); entry != history.rend() && is_ok(*run) && metric == "error.relative_l2";
         ++entry) {
      const auto spent = number(*entry, cost == "time.total" ? "seconds" : cost);
      const auto error = number(*entry, "error");
      if (spent && error) points.push_back({*spent, *error, std::exchange(until, *spent)});
    }
  }
  for (const Json* run : series) {
    const auto points = by_seed_.find(text_of(field(*run, "seed")));
    const auto spent = number(*run, cost);
    const auto error = number(*run, metric);
    if (points != by_seed_.end() && is_ok(*run) && spent && error) points->second.push_back({*spent, *error, HUGE_VAL});
  }
}

std::optional<double> CostCurve::median_of_least(const std::function<double(const Point&)>& value) const {
  Sample sample;
  for (const auto& entry : by_seed_) {
    double& least = sample.emplace_back(HUGE_VAL);
    for (const Point& point : entry.second) least = std::min(least, value(point));
  }
  return std::isinf(median(sample)) ? std::nullopt : std::optional(median(sample));
}

std::optional<double> CostCurve::error_at(double cost) const {
  return median_of_least(
      [&](const Point& point) { return point.cost <= cost && cost < point.until ? point.error : HUGE_VAL; });
}

std::optional<double> CostCurve::cost_of(double error) const {
  return median_of_least([&](const Point& point) { return point.error <= error ? point.cost : HUGE_VAL; });
}

}  // namespace pdetrial::results
