#include "fem/elements.hpp"

#include <algorithm>

#include "fem/integrals.hpp"
#include "problems/analysis.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::fem {

Layout layout_for(const numerics::Spacing& spacing) {
  Layout layout{spacing, make_mesh(spacing), {}};
  for (int axis = 0; axis < spacing.domain().space_dimension(); ++axis)
    layout.lines.push_back(spacing.line(axis).positions);
  return layout;
}

std::vector<int> degrees_of(const problems::Problem& problem, int degree) {
  std::vector<int> degrees(problem.unknown_count(), degree);
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (numerics::is_multiplier(problem, unknown)) --degrees[unknown];
  }
  return degrees;
}

int lowest_degree(const problems::Problem& problem) {
  return space_order(problem) > 2 ? 3 : 1 - std::ranges::min(degrees_of(problem, 0));
}

solvers::Outcome solve_on(const Layout& layout, const Formulation& formulation, int degree,
                          const numerics::Resolution& resolution, solvers::Monitor& monitor) {
  const problems::Problem& problem = formulation.problem;
  const std::vector<int> degrees = degrees_of(problem, degree);
  const Faces faces = find_faces(layout.mesh, problem.domain);
  const auto space =
      std::make_shared<FunctionSpace>(Geometry::fitted(layout.mesh, faces, problem.domain, degree), degrees);
  const numerics::ThinLoads loads(layout.spacing, layout.lines, degree);
  numerics::Discretisation discretisation =
      discretise(derive_weak_form(problem, degrees, &loads, formulation.pairing), space, faces, loads);
  discretisation.time_order = degree == 1 ? 2 : 4;
  discretisation.space_order = std::ranges::min(degrees) + 1;
  return numerics::solve_classical(problem, resolution, std::move(discretisation), loads, monitor);
}

}  // namespace pdetrial::fem
