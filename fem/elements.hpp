#pragma once

#include <vector>

#include "fem/mesh.hpp"
#include "fem/weak_form.hpp"
#include "solvers/numerics/classical.hpp"

namespace pdetrial::fem {

/// A problem, and how its equations are tested.
struct Formulation {
  const problems::Problem& problem;
  Pairing pairing;
};

/// A mesh, with the spacing that it came from.
struct Layout {
  const numerics::Spacing& spacing;
  Mesh mesh;
  /// Along each axis, the lines of a grid that is about as fine. Thin loads are integrated between them.
  std::vector<std::vector<double>> lines;
};
/// `spacing` must outlive it.
Layout layout_for(const numerics::Spacing& spacing);

/// By unknown. A pressure is one degree lower than the rest, which makes the stable Taylor-Hood pair.
std::vector<int> degrees_of(const problems::Problem& problem, int degree);
/// The lowest degree that has a stable form.
int lowest_degree(const problems::Problem& problem);

solvers::Outcome solve_on(const Layout& layout, const Formulation& formulation, int degree,
                          const numerics::Resolution& resolution, solvers::Monitor& monitor);

}  // namespace pdetrial::fem
