#include "problems/geometry/region.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "problems/calculus.hpp"

namespace pdetrial::problems {
namespace {

using std::numbers::pi;

/// Whether a curve passes through the inside of a cell's rectangle in x and y.
bool enters(const Curve& curve, const Box& cell) {
  const Eigen::Array2d margin = 1e-12 * cell.widths().head<2>();
  const Eigen::Array2d lower = cell.lower.head<2>() + margin;
  const Eigen::Array2d upper = cell.upper.head<2>() - margin;
  if (const auto* circle = std::get_if<Circle>(&curve)) {
    const Eigen::Array2d centre = circle->center.array();
    const double nearest = (centre - centre.max(lower).min(upper)).matrix().norm();
    const double farthest = (centre - lower).abs().max((centre - upper).abs()).matrix().norm();
    return nearest < circle->radius && circle->radius < farthest;
  }
  const auto& [from, to] = std::get<Segment>(curve);
  double first = 0;  // the share of the segment that lies between the cell's faces on both axes
  double last = 1;
  for (const int axis : {0, 1}) {
    const double at_lower = (lower[axis] - from[axis]) / (to[axis] - from[axis]);
    const double at_upper = (upper[axis] - from[axis]) / (to[axis] - from[axis]);
    first = std::max(first, std::min(at_lower, at_upper));
    last = std::min(last, std::max(at_lower, at_upper));
  }
  return first < last;
}

std::vector<Curve> with_x_and_y_swapped(std::vector<Curve> curves) {
  for (Curve& curve : curves) {
    if (auto* circle = std::get_if<Circle>(&curve)) {
      circle->center.reverseInPlace();
    } else {
      std::get<Segment>(curve).from.reverseInPlace();
      std::get<Segment>(curve).to.reverseInPlace();
    }
  }
  return curves;
}

/// Where the chords along y through a rectangle change from one smooth law to another.
struct Slabs {
  std::vector<double> cuts;
  /// The cuts at which a circle's chords vanish, as a square root does.
  std::vector<double> tangents;
};

Slabs slabs_of(const std::vector<Curve>& curves, const Box& rectangle) {
  std::vector<Curve> near = curves;
  std::erase_if(near, [&](const Curve& curve) { return !enters(curve, rectangle); });
  Slabs slabs;
  for (const Curve& curve : near) {
    if (const auto* circle = std::get_if<Circle>(&curve)) {
      slabs.tangents.insert(slabs.tangents.end(),
                            {circle->center.x() - circle->radius, circle->center.x() + circle->radius});
    } else {
      slabs.cuts.insert(slabs.cuts.end(), {std::get<Segment>(curve).from.x(), std::get<Segment>(curve).to.x()});
    }
  }
  std::ranges::copy(slabs.tangents, std::back_inserter(slabs.cuts));
  for (const double y : {rectangle.lower[1], rectangle.upper[1]})
    std::ranges::copy(crossings(with_x_and_y_swapped(near), y), std::back_inserter(slabs.cuts));
  std::erase_if(slabs.cuts, [&](double x) { return !(x > rectangle.lower[0] && x < rectangle.upper[0]); });
  slabs.cuts.insert(slabs.cuts.end(), {rectangle.lower[0], rectangle.upper[0]});
  std::ranges::sort(slabs.cuts);
  return slabs;
}

/// A cosine crowds the points towards both ends, which makes a square root there smooth.
Rule crowded(Rule unit) {
  const Eigen::ArrayXd angles = pi * unit.points.col(0).array();
  unit.points = (1 - angles.cos()) / 2;
  unit.weights.array() *= pi / 2 * angles.sin();
  return unit;
}

}  // namespace

Rule stretched(const Rule& unit, double lower, double upper) {
  if (lower == upper) return {Matrix::Constant(1, 1, lower), Vector::Ones(1)};
  return {lower + (upper - lower) * unit.points.array(), (upper - lower) * unit.weights};
}

Rule stretched(const Rule& unit, const Box& box) {
  std::vector<Rule> lines;
  for (int axis = 0; axis < box.dimension(); ++axis) lines.push_back(stretched(unit, box.lower[axis], box.upper[axis]));
  return product(lines);
}

Rule joined(const std::vector<Rule>& rules) {
  Index count = 0;
  for (const Rule& rule : rules) count += rule.weights.size();
  Rule all{Matrix(count, rules.empty() ? 0 : rules[0].points.cols()), Vector(count)};
  for (Index first = 0; const Rule& rule : rules) {
    all.points.middleRows(first, rule.weights.size()) = rule.points;
    all.weights.segment(first, rule.weights.size()) = rule.weights;
    first += rule.weights.size();
  }
  return all;
}

Region::Region(const Domain& domain, int side)
    : domain_(&domain), side_(side), box_{ByAxis(domain.dimension()), ByAxis(domain.dimension())} {
  for (int axis = 0; axis < domain.dimension(); ++axis)
    box_ = box_.with(axis, domain.axes[axis].lower, domain.axes[axis].upper);
  if (!domain.is_box() && (side == inside || domain.is_initial(side))) outline_ = domain.outline();
  if (side == inside) return;
  if (const Plane* plane = domain.sides[side].plane()) {
    box_ = box_.with(plane->axis, domain.position(*plane), domain.position(*plane));
  } else {
    curve_ = domain.outline()[side];
    box_ = box_.with(0, 0, 1).with(1, 0, 0);
  }
}

Expr Region::in_parameters(const Expr& e) const {
  if (!curve_) return e;
  const Expr share = Expr::axis(0);
  std::map<Expr, Expr> coordinates;
  for (const int axis : {0, 1}) {
    if (const auto* circle = std::get_if<Circle>(&*curve_)) {
      const Expr turned = Expr::apply(axis == 0 ? Op::cos : Op::sin, {2 * pi * share});
      coordinates[Expr::axis(axis)] = circle->center[axis] + circle->radius * turned;
    } else {
      const auto& [from, to] = std::get<Segment>(*curve_);
      coordinates[Expr::axis(axis)] = from[axis] + (to[axis] - from[axis]) * share;
    }
  }
  return substitute(e, coordinates);
}

Rule Region::in_coordinates(Rule rule) const {
  if (!curve_) return rule;
  for (auto point : rule.points.rowwise()) point.head<2>() = point_on(*curve_, point[0]);
  rule.weights *= length_of(*curve_);
  return rule;
}

Region::Overlap Region::overlap(const Box& cell) const {
  if (outline_.empty()) return Overlap::whole;
  if (std::ranges::any_of(outline_, [&](const Curve& curve) { return enters(curve, cell); })) return Overlap::part;
  const ByAxis centre = cell.centre();
  const auto below = std::ranges::count_if(crossings(outline_, centre[0]), [&](double y) { return y < centre[1]; });
  return below % 2 == 1 ? Overlap::whole : Overlap::none;
}

Chords Region::chords_in_plane(const Box& cell, int axis, const Rule& unit) const {
  // Chords along x are those along y of the mirror image.
  const int across = 1 - axis;
  const std::vector<Curve> curves = axis == 1 ? outline_ : with_x_and_y_swapped(outline_);
  const Box rectangle{Eigen::Array2d(cell.lower[across], cell.lower[axis]),
                      Eigen::Array2d(cell.upper[across], cell.upper[axis])};
  const auto [cuts, tangents] = slabs_of(curves, rectangle);
  std::vector<Eigen::Vector4d> rows;  // x, y, the weight and the length
  for (std::size_t slab = 0; slab + 1 < cuts.size(); ++slab) {
    const double from = cuts[slab];
    const double to = cuts[slab + 1];
    if (to - from < 1e-12 * rectangle.widths()[0]) continue;
    const auto is_an_end = [&](double x) {
      return std::min(std::abs(x - from), std::abs(x - to)) < 1e-9 * (to - from);
    };
    const Rule places = stretched(std::ranges::any_of(tangents, is_an_end) ? crowded(unit) : unit, from, to);
    for (Index i = 0; i < places.weights.size(); ++i) {
      const std::vector<double> ends = crossings(curves, places.points(i));
      for (std::size_t k = 0; k + 1 < ends.size(); k += 2) {
        const double start = std::max(ends[k], cell.lower[axis]);
        Eigen::Vector4d row(start, start, places.weights[i], std::min(ends[k + 1], cell.upper[axis]) - start);
        row[across] = places.points(i);
        if (row[3] > 0) rows.push_back(row);
      }
    }
  }
  const Matrix table =
      Matrix::NullaryExpr(std::ssize(rows), 4, [&](Index row, Index column) { return rows[row][column]; });
  return {{table.leftCols(2), table.col(2)}, table.col(3)};
}

Chords Region::chords(const Box& cell, int axis, const Rule& unit) const {
  if (overlap(cell) != Overlap::part) {
    Rule starts = stretched(unit, cell.with(axis, cell.lower[axis], cell.lower[axis]));
    const Index count = starts.weights.size();
    return {std::move(starts), Vector::Constant(count, cell.widths()[axis])};
  }
  Chords plane = chords_in_plane(cell, std::min(axis, 1), unit);
  if (cell.dimension() == 2) return plane;
  if (axis < 2) {
    const Rule times = stretched(unit, cell.lower[2], cell.upper[2]);
    return {product({plane.starts, times}), plane.lengths.replicate(times.weights.size(), 1)};
  }
  // Lines in time start from every point of a rule in the plane.
  Rule starts = product({plane.starts, unit});
  const Vector lengths = plane.lengths.replicate(unit.weights.size(), 1);
  starts.points.col(1) += lengths.cwiseProduct(starts.points.col(2));
  starts.points.col(2).setConstant(cell.lower[2]);
  starts.weights.array() *= lengths.array();
  return {std::move(starts), Vector::Constant(lengths.size(), cell.widths()[2])};
}

}  // namespace pdetrial::problems
