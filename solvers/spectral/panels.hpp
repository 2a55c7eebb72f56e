#pragma once

#include <array>
#include <vector>

#include "solvers/numerics/levels.hpp"
#include "solvers/numerics/nodal_solution.hpp"
#include "solvers/spectral/waves.hpp"

namespace pdetrial::spectral {

/// The state at even times, through which one polynomial in time goes.
struct Panel {
  Waves waves;
  double start;
  double end;
  std::array<Spectrum, numerics::steps_in_a_panel + 1> levels{};

  /// By unknown, about the root mean square error of that polynomial.
  [[nodiscard]] Eigen::ArrayXd interpolation_error() const;
};

/// The panels' values on the coarsest even grid from which they are interpolated to within `allowed`, by unknown.
/// Throws RunError where that takes more than `most_values`.
std::shared_ptr<numerics::NodalSolution> as_solution(std::vector<Panel> panels, const Eigen::ArrayXd& allowed,
                                                     double most_values);

}  // namespace pdetrial::spectral
