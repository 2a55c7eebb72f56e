#pragma once

#include "results/statistics/samples.hpp"

namespace pdetrial::results {

enum class Cost : std::uint8_t { seconds, residual_evaluations };

/// What a whole run has cost.
Measure measure_of(Cost cost);

/// What a variant can do for a given cost: its own checkpoints and result, and its results on other grids.
/// It is a step function of measured points, for each seed; nothing is extrapolated or interpolated.
class CostCurve {
 public:
  /// `series` holds the variant's runs on every grid.
  CostCurve(const Group& variant, const Group& series, Cost cost, const Metric& metric);

  /// The median over seeds of the error in hand at that cost. Nothing where most seeds have none yet.
  [[nodiscard]] std::optional<double> error_at(double cost) const;
  /// The median over seeds of the cost at which the error first fell that low. Nothing where most never did.
  [[nodiscard]] std::optional<double> cost_of(double error) const;

 private:
  struct Point {
    double cost;
    double error;
    /// A checkpoint stands until the next; a result stands for good.
    double until;
  };
  [[nodiscard]] std::optional<double> median_of_least(const std::function<double(const Point&)>& value) const;

  std::map<std::optional<std::uint64_t>, std::vector<Point>> by_seed_;
};

}  // namespace pdetrial::results
