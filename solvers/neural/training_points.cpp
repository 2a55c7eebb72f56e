#include "solvers/neural/training_points.hpp"

namespace pdetrial::neural {

int TrainingPoints::count_for(int side) const {
  if (side == Request::inside) return options_.whole("points");
  if (domain_.is_initial(side)) return options_.whole("initial_points");
  return domain_.dimension() == 1 ? 1 : domain_.shape->points_on(side, options_.number("boundary_points"));
}

void TrainingPoints::draw(Objective& objective, const Sampler& sampler, Random& random, Resize resize) const {
  for (int i = 0; i < objective.terms(); ++i) {
    const Term& term = terms_[i];
    const int count = resize == nullptr ? count_for(term.side) : resize(count_for(term.side));
    const Rule rule = term.points ? equally_weighted(*term.points) : sampler({domain_, term.side, count, random});
    if (rule.points.rows() == 0)
      throw RunError(Status::failed, "no training point lies inside the domain; use a finer grid");
    objective.set_points(i, rule);
  }
}

PointCounts TrainingPoints::count(const Objective& objective) const {
  PointCounts counts;
  for (int i = 0; i < objective.terms(); ++i) {
    const Term& term = terms_[i];
    if (term.points) continue;
    if (term.side == Request::inside) {
      counts.interior += objective.count(i);
    } else if (domain_.is_initial(term.side)) {
      counts.initial += objective.count(i);
    } else {
      counts.boundary += objective.count(i);
    }
  }
  return counts;
}

}  // namespace pdetrial::neural
