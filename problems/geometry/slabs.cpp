#include "problems/geometry/slabs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pdetrial::problems {
namespace {

using std::numbers::pi;

Outline with_x_and_y_swapped(Outline curves) {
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

Slabs slabs_of(const Outline& curves, const Box& rectangle) {
  Outline near = curves;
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

Rule rule_inside(const Outline& curves, const ByAxis& widths, int count) {
  std::vector<double> cuts;
  for (const Curve& curve : curves) {
    cuts.push_back(point_on(curve, 0).x());
    if (std::holds_alternative<Circle>(curve)) cuts.push_back(point_on(curve, 0.5).x());
  }
  std::ranges::sort(cuts);
  const auto share = [&](double length, int axis) {
    return std::max(std::min(count, 10), static_cast<int>(std::ceil(count * length / widths[axis])));
  };
  std::vector<Eigen::Vector3d> rows;
  for (std::size_t slab = 0; slab + 1 < cuts.size(); ++slab) {
    const double width = cuts[slab + 1] - cuts[slab];
    if (width < 1e-12 * widths[0]) continue;
    // A cosine in x removes the square root with which a circle's chords vanish.
    const Rule angles = gauss(share(width, 0), 0, pi);
    for (Index i = 0; i < angles.weights.size(); ++i) {
      const double x = cuts[slab] + width * (1 - std::cos(angles.points(i))) / 2;
      const double weight = angles.weights[i] * width * std::sin(angles.points(i)) / 2;
      const std::vector<double> ys = crossings(curves, x);
      for (std::size_t k = 0; k + 1 < ys.size(); k += 2) {
        const Rule line = gauss(share(ys[k + 1] - ys[k], 1), ys[k], ys[k + 1]);
        for (Index j = 0; j < line.weights.size(); ++j) rows.emplace_back(x, line.points(j), weight * line.weights[j]);
      }
    }
  }
  const Eigen::Map<const Matrix> table(rows[0].data(), 3, std::ssize(rows));
  return {table.topRows(2).transpose(), table.row(2).transpose()};
}

Chords chords_inside(const Outline& outline, const Box& cell, int axis, const Rule& unit) {
  // Chords along x are those along y of the mirror image.
  const int across = 1 - axis;
  const Outline curves = axis == 1 ? outline : with_x_and_y_swapped(outline);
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

}  // namespace pdetrial::problems
