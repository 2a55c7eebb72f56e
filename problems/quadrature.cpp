#include "problems/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pdetrial::problems {
namespace {

constexpr double pi = std::numbers::pi;

Rule single(double position) { return {Matrix::Constant(1, 1, position), Vector::Ones(1)}; }

/// Cuts the region into vertical slabs, inside which its outline is smooth, and integrates along vertical lines.
Rule region_rule(const Domain& domain, int count) {
  const std::vector<Curve> curves = domain.outline();
  std::vector<double> cuts;
  for (const Curve& curve : curves) {
    cuts.push_back(point_on(curve, 0).x());
    if (std::holds_alternative<Circle>(curve)) cuts.push_back(point_on(curve, 0.5).x());
  }
  std::ranges::sort(cuts);
  const auto share = [&](double length, int axis) {
    return std::max(std::min(count, 10), static_cast<int>(std::ceil(count * length / domain.axes[axis].length())));
  };
  std::vector<Eigen::Vector3d> rows;
  for (std::size_t slab = 0; slab + 1 < cuts.size(); ++slab) {
    const double width = cuts[slab + 1] - cuts[slab];
    if (width < 1e-12 * domain.axes[0].length()) continue;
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

}  // namespace

Rule gauss(int count, double lower, double upper) {
  Rule rule{Matrix(count, 1), Vector(count)};
  for (int i = 0; i < (count + 1) / 2; ++i) {
    double root = std::cos(pi * (i + 0.75) / (count + 0.5));
    double slope = 0;
    for (double step = 1; std::abs(step) > 1e-14;) {
      const double value = std::legendre(count, root);
      slope = count * (root * value - std::legendre(count - 1, root)) / (root * root - 1);
      step = value / slope;
      root -= step;
    }
    rule.points(i) = std::lerp(lower, upper, (1 - root) / 2);
    rule.points(count - 1 - i) = std::lerp(lower, upper, (1 + root) / 2);
    rule.weights[i] = rule.weights[count - 1 - i] = (upper - lower) / ((1 - root * root) * slope * slope);
  }
  return rule;
}

Rule uniform(int count, double lower, double upper) {
  return {Vector::LinSpaced(count, lower, upper), Vector::Constant(count, (upper - lower) / count)};
}

Rule product(const std::vector<Rule>& factors) {
  Rule result{Matrix(1, 0), Vector::Ones(1)};
  for (const Rule& factor : factors) {
    const Index rows = result.points.rows();
    Rule next{Matrix(rows * factor.points.rows(), result.points.cols() + factor.points.cols()),
              (result.weights * factor.weights.transpose()).reshaped()};
    for (Index i = 0; i < factor.points.rows(); ++i) {
      next.points.block(i * rows, 0, rows, result.points.cols()) = result.points;
      next.points.block(i * rows, result.points.cols(), rows, factor.points.cols()).rowwise() = factor.points.row(i);
    }
    result = std::move(next);
  }
  return result;
}

Rule interior_rule(const Domain& domain, int count) {
  std::vector<Rule> factors;
  if (!domain.is_box()) factors.push_back(region_rule(domain, count));
  for (int i = domain.is_box() ? 0 : 2; i < domain.dimension(); ++i) {
    factors.push_back(gauss(count, domain.axes[i].lower, domain.axes[i].upper));
  }
  return product(factors);
}

Rule side_rule(const Domain& domain, int side, int count, LineRule line) {
  const Plane* plane = domain.sides[side].plane();
  std::vector<Rule> factors;
  if (!domain.is_box() && domain.is_initial(side)) {
    factors.push_back(region_rule(domain, count));
  } else if (!domain.is_box()) {
    const Curve curve = domain.outline()[side];
    const Rule along = line(count, 0, 1);
    Rule& rule = factors.emplace_back(Matrix(count, 2), along.weights * length_of(curve));
    for (int i = 0; i < count; ++i) rule.points.row(i) = point_on(curve, along.points(i));
  }
  for (int i = domain.is_box() ? 0 : 2; i < domain.dimension(); ++i) {
    const bool fixed = plane != nullptr && plane->axis == i;
    factors.push_back(fixed ? single(domain.position(*plane))
                            : line(count, domain.axes[i].lower, domain.axes[i].upper));
  }
  return product(factors);
}

double grid_spacing(const Domain& domain, int axis, int count) {
  const bool shared = !domain.is_box() && axis < 2;
  return (shared ? std::max(domain.axes[0].length(), domain.axes[1].length()) : domain.axes[axis].length()) /
         (count - 1);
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

std::vector<Index> rows_inside(const Domain& domain, const Matrix& points, double slack) {
  std::vector<Index> rows;
  Vector point(points.cols());
  for (Index row = 0; row < points.rows(); ++row) {
    point = points.row(row);
    if (domain.contains(point, slack)) rows.push_back(row);
  }
  return rows;
}

int points_per_axis(double total, int dimension) {
  return std::max(2, static_cast<int>(std::lround(std::pow(total, 1.0 / std::max(1, dimension)))));
}

}  // namespace pdetrial::problems
