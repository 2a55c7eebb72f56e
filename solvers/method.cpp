#include "solvers/method.hpp"

#include "core/error.hpp"

namespace pdetrial::solvers {

Option grid_option(Value fallback) {
  return Option::whole("grid", std::move(fallback), 3, 1e6, "points along each axis, time and end points included");
}

void require_at_most(double size, double limit, const std::string& things) {
  if (size > limit) throw InputError("these options make {:.3g} {}; the limit is {:.3g}", size, things, limit);
}

}  // namespace pdetrial::solvers
