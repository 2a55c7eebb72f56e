#include "problems/geometry/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pdetrial::problems {

using std::numbers::pi;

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

Rule midpoints(int count, double lower, double upper) {
  const double cell = (upper - lower) / count;
  return {Vector::LinSpaced(count, lower + cell / 2, upper - cell / 2), Vector::Constant(count, cell)};
}

Rule single_point(double position) { return {Matrix::Constant(1, 1, position), Vector::Ones(1)}; }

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

Rule stretched(const Rule& unit, double lower, double upper) {
  if (lower == upper) return single_point(lower);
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

int points_per_axis(double total, int dimension) {
  return std::max(2, static_cast<int>(std::lround(std::pow(total, 1.0 / std::max(1, dimension)))));
}

}  // namespace pdetrial::problems
