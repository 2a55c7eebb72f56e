#pragma once

#include <optional>

#include "solvers/method.hpp"
#include "solvers/numerics/step_control.hpp"
#include "solvers/spectral/projection.hpp"

namespace pdetrial::spectral {

struct MarchPlan {
  /// For the errors that a panel adds by its steps, and by the waves that it leaves out.
  numerics::StepControl control;
  /// For the interpolation of the result, whose errors do not add up or grow.
  double output_tolerance;
  /// The waves that it takes to see the sources and the coefficients.
  int least_highest_wave;
  /// With these, the waves or the steps are not the method's to choose.
  std::optional<int> highest_wave{};
  std::optional<int> time_steps{};
};

/// Steps through time, panel by panel. A panel that fails its checks is taken again, with shorter steps, a shorter span
/// or more waves. Throws RunError where the solution blows up, or takes more than the limits.
solvers::Outcome march(const problems::Problem& problem, const Semilinear& form, InitialAmplitudes& initial,
                       const std::vector<numerics::Stop>& stops, const MarchPlan& plan, solvers::Monitor& monitor);

}  // namespace pdetrial::spectral
