// A neural method is a Recipe: a sampler, a loss, an optimiser and more, over pdetrial's training loop.
// solvers/neural/recipe.hpp lists the parts. This one trains on Halton points.
#include <array>

#include "solvers/neural/methods/recipes.hpp"
#include "solvers/plugin.hpp"

using namespace pdetrial;
using namespace pdetrial::neural;

namespace {

/// The digits of `index` in a base, mirrored at the point.
double radical_inverse(Index index, int base) {
  return index == 0 ? 0 : (static_cast<double>(index % base) + radical_inverse(index / base, base)) / base;
}

Rule halton_points(const Request& request) {
  const Domain& domain = request.domain;
  if (request.side != Request::inside || !domain.is_box()) return random_points(request);
  const auto start = static_cast<Index>(request.random.uniform(1, 1e6));
  Matrix points(request.count, domain.dimension());
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const int base = std::array{2, 3, 5, 7}.at(axis);
    for (Index i = 0; i < points.rows(); ++i) {
      points(i, axis) = domain.axes[axis].lower + domain.axes[axis].length() * radical_inverse(start + i, base);
    }
  }
  return equally_weighted(points);
}

}  // namespace

PDETRIAL_PLUGIN(methods) {
  Recipe recipe = pinn();
  recipe.name = "halton";
  recipe.summary = "pinn on Halton points";
  recipe.sampler = halton_points;
  methods.push_back(make_method(recipe));
}
