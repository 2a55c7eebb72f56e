#include "problems/geometry/region.hpp"

#include <algorithm>
#include <cmath>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

int side_of_shape(const Region& region) { return region.fills_space() ? Shape::inside : region.side(); }

}  // namespace

Region::Region(const Domain& domain, int side) : domain_(&domain), side_(side), box_(domain.bounds()) {
  if (side == inside) return;
  if (const Plane* plane = domain.sides[side].plane()) {
    box_ = box_.with(plane->axis, domain.position(*plane), domain.position(*plane));
    return;
  }
  chart_ = domain.sides[side].surface->chart();
  for (int axis = 0; axis < domain.space_dimension(); ++axis)
    box_ = box_.with(axis, 0, axis + 1 < domain.space_dimension() ? 1 : 0);
}

Expr Region::in_parameters(const Expr& e) const {
  if (chart_ == nullptr) return e;
  std::map<Expr, Expr> coordinates;
  for (int axis = 0; const Expr& coordinate : chart_->coordinates) coordinates[Expr::axis(axis++)] = coordinate;
  return substitute(e, coordinates);
}

Rule Region::in_coordinates(Rule rule) const {
  if (chart_ == nullptr) return rule;
  chart_->map(rule.points);
  rule.weights *= chart_->measure;
  return rule;
}

Overlap Region::overlap(const Box& cell) const {
  return fills_space() ? domain_->shape->overlap(cell) : Overlap::whole;
}

Chords Region::chords(const Box& cell, int axis, const Rule& unit) const {
  if (overlap(cell) != Overlap::part) return chords_of(cell, axis, unit);
  const int time = domain_->time_axis();
  const int in_space = std::min(axis, time - 1);
  Chords chords = domain_->shape->chords({cell.lower.head(time), cell.upper.head(time)}, in_space, unit);
  if (!domain_->has_time()) return chords;
  if (axis != time) {
    const Rule times = stretched(unit, cell.lower[time], cell.upper[time]);
    return {product({chords.starts, times}), chords.lengths.replicate(times.weights.size(), 1)};
  }
  // Lines in time start from every point of a rule in space.
  Rule starts = product({chords.starts, unit});
  const Vector lengths = chords.lengths.replicate(unit.weights.size(), 1);
  starts.points.col(in_space) += lengths.cwiseProduct(starts.points.col(time));
  starts.points.col(time).setConstant(cell.lower[time]);
  starts.weights.array() *= lengths.array();
  return {std::move(starts), Vector::Constant(lengths.size(), cell.widths()[time])};
}

Rule rule(const Region& region, const Budget& budget) {
  const Domain& domain = region.domain();
  const int count = std::min(budget.per_axis, points_per_axis(budget.points, region.dimension()));
  Rule in_space = domain.shape->rule(side_of_shape(region), count, budget.line);
  if (!domain.has_time()) return in_space;
  const Axis& time = domain.axes.back();
  const bool is_initial = domain.is_initial(region.side());
  return product({in_space, is_initial ? single_point(region.box().lower[domain.time_axis()])
                                       : budget.line(count, time.lower, time.upper)});
}

Matrix sample(const Region& region, Index count, Random& random) {
  const Domain& domain = region.domain();
  Matrix points = uniform_in(domain.bounds(), count, random);
  domain.shape->sample(side_of_shape(region), points.leftCols(domain.space_dimension()), random);
  if (domain.is_initial(region.side())) points.rightCols(1).setConstant(region.box().lower[domain.time_axis()]);
  return points;
}

double grid_spacing(const Domain& domain, int axis, int count) {
  return (axis == domain.time_axis() ? domain.axes[axis].length() : domain.shape->grid_length(axis)) / (count - 1);
}

Matrix grid_nodes(const Domain& domain, int count) {
  std::vector<Rule> lines;
  for (int i = 0; i < domain.dimension(); ++i) {
    const Axis& axis = domain.axes[i];
    const auto cells = std::max(1L, std::lround(axis.length() / grid_spacing(domain, i, count)));
    lines.push_back(uniform(static_cast<int>(cells) + 1, axis.lower, axis.upper));
  }
  Matrix nodes = product(lines).points;
  return domain.is_box() ? nodes : Matrix(nodes(rows_inside(domain, nodes), Eigen::placeholders::all));
}

}  // namespace pdetrial::problems
