#include "solvers/spectral/panels.hpp"

#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "core/status.hpp"
#include "solvers/spectral/lines.hpp"
#include "solvers/spectral/tails.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::steps_in_a_panel;

/// The mean over time of the squares of the waves along an axis, in units of the allowed errors.
Eigen::ArrayXd mean_squares(const std::vector<Panel>& panels, const Eigen::ArrayXd& allowed, int axis) {
  Eigen::ArrayXd sums;
  for (const Panel& panel : panels) {
    const Eigen::ArrayXXd squares = (panel.levels[1].abs2() + panel.levels.back().abs2()) / 2;
    const Eigen::ArrayXd by_wave = (squares.rowwise() / allowed.square().transpose()).rowwise().sum();
    const Eigen::ArrayXd own = summed_by_periods(panel.waves, by_wave * panel.waves.multiplicity(), axis);
    if (own.size() > sums.size()) sums.conservativeResizeLike(Eigen::ArrayXd::Zero(own.size()));
    sums.head(own.size()) += own * (panel.end - panel.start);
  }
  return sums / (panels.back().end - panels.front().start);
}

int points_to_hold(const Eigen::ArrayXd& squares) {
  int points = fast_size(0);
  for (; points < 64 * squares.size(); points = fast_size(points + 1)) {
    const Eigen::ArrayXd angles =
        Eigen::ArrayXd::LinSpaced(squares.size(), 0, static_cast<double>(squares.size() - 1)) * 2 * std::numbers::pi /
        points;
    if ((squares * angles.unaryExpr(&interpolation_loss).square()).sum() <= 1) break;
  }
  return points;
}

}  // namespace

Eigen::ArrayXd Panel::interpolation_error() const {
  // The next difference, which decides the error, is smaller than the last one that the levels give.
  constexpr double error_per_difference = 0.002;
  Spectrum difference = levels[0];
  double binomial = 1;
  for (int i = 1; i <= steps_in_a_panel; ++i) {
    binomial *= static_cast<double>(i - 1 - steps_in_a_panel) / i;
    difference += binomial * levels[i];
  }
  return error_per_difference * waves.rms(difference);
}

std::shared_ptr<numerics::NodalSolution> as_solution(std::vector<Panel> panels, const Eigen::ArrayXd& allowed,
                                                     double most_values) {
  const problems::Domain& domain = panels[0].waves.domain();
  const auto unknowns = static_cast<int>(allowed.size());
  Counts counts = Counts::Ones();
  numerics::Grid::Lines lines;
  for (int axis = 0; axis < domain.space_dimension(); ++axis) {
    counts[axis] = points_to_hold(mean_squares(panels, allowed, axis));
    lines.push_back(oversampled_line(domain.axes[axis], counts[axis]));
  }
  const Index count = std::ssize(panels) * steps_in_a_panel + 1;
  if (counts.cast<double>().prod() * unknowns * static_cast<double>(count) > most_values)
    throw RunError(Status::failed, fmt::format("there are more than {:.0e} values to store", most_values));
  Transform transform(domain, counts);
  const Waves held(domain, counts / 2 - 1);
  numerics::Levels levels{
      .times = {}, .values = Matrix(transform.size() * unknowns, count), .order = steps_in_a_panel - 1};
  for (Panel& panel : panels) {
    if (!levels.times.empty()) levels.joints.push_back(static_cast<int>(levels.times.size()) - 1);
    for (int i = levels.times.empty() ? 0 : 1; i <= steps_in_a_panel; ++i) {
      const Spectrum level = held.taken_from(panel.waves, std::exchange(panel.levels[i], {}));
      for (int k = 0; k < unknowns; ++k)
        transform.to_values(held, level.col(k).data(), {},
                            &levels.values(k * transform.size(), std::ssize(levels.times)));
      levels.times.push_back(std::lerp(panel.start, panel.end, static_cast<double>(i) / steps_in_a_panel));
    }
  }
  return std::make_shared<numerics::NodalSolution>(
      std::make_shared<numerics::Grid>(std::move(lines), unknowns, max_order), std::move(levels));
}

}  // namespace pdetrial::spectral
