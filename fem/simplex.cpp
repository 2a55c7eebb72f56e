#include "fem/simplex.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace pdetrial::fem {

Rule simplex_rule(int dimension, int degree) {
  // A Gauss rule on the cube, collapsed onto the simplex. The Jacobian raises the degree along the earlier axes.
  std::vector<Rule> lines;
  lines.reserve(dimension);
  for (int axis = 0; axis < dimension; ++axis)
    lines.push_back(problems::gauss((degree + dimension - 1 - axis) / 2 + 1));
  Rule rule = product(lines);
  Eigen::ArrayXd left = Eigen::ArrayXd::Ones(rule.weights.size());
  for (int axis = 0; axis < dimension; ++axis) {
    rule.points.col(axis).array() *= left;
    rule.weights.array() *= left;
    left -= rule.points.col(axis).array();
  }
  return rule;
}

Element::Element(int dimension, int degree) : dimension_(dimension), degree_(degree) {
  const auto most = [&](int axis) { return axis < dimension ? degree : 0; };
  for (int k = 0; k <= most(2); ++k) {
    for (int j = 0; j <= most(1); ++j) {
      for (int i = 0; i <= most(0) && i + j + k <= degree; ++i) nodes_.push_back({degree - i - j - k, i, j, k});
    }
  }
}

Matrix Element::points() const {
  return Matrix::NullaryExpr(size(), dimension_, [&](Index node, Index axis) {
    return static_cast<double>(nodes_[node][axis + 1]) / degree_;
  });
}

Matrix Element::tabulate(const Matrix& points, const Derivative& derivative) const {
  if (points.rows() == 1) return compute_table(points, derivative);
  // Cell after cell asks for the same few tables.
  thread_local Matrix last_points;
  thread_local std::map<std::pair<int, Derivative>, Matrix> tables;
  if (last_points.rows() != points.rows() || last_points.cols() != points.cols() || last_points != points) {
    last_points = points;
    tables.clear();
  }
  const auto [entry, added] = tables.try_emplace({degree_, derivative});
  if (added) entry->second = compute_table(points, derivative);
  return entry->second;
}

Matrix Element::compute_table(const Matrix& points, const Derivative& derivative) const {
  Matrix table = Matrix::Zero(size(), points.rows());
  const auto order = static_cast<unsigned>(derivative.size());
  for (Index point = 0; point < points.rows(); ++point) {
    // Each polynomial is a product over the vertices of factors[vertex][its multiple][order of derivative].
    std::array<std::array<std::array<double, 3>, 8>, 4> factors{};
    for (int vertex = 0; vertex <= dimension_; ++vertex) {
      const double coordinate = vertex == 0 ? 1 - points.row(point).sum() : points(point, vertex - 1);
      factors[vertex][0] = {1, 0, 0};
      for (int m = 0; m < degree_; ++m) {
        const auto [value, slope, curvature] = factors[vertex][m];
        const double line = (degree_ * coordinate - m) / (m + 1);
        const double rise = static_cast<double>(degree_) / (m + 1);
        factors[vertex][m + 1] = {value * line, slope * line + value * rise, curvature * line + 2 * slope * rise};
      }
    }
    // A step along an axis raises its vertex's coordinate and lowers that of vertex 0; `lowered` picks which acts.
    for (unsigned lowered = 0; lowered < 1U << order; ++lowered) {
      Node orders{};
      for (unsigned k = 0; k < order; ++k) ++orders[(lowered >> k & 1U) != 0 ? 0 : derivative[k] + 1];
      for (int node = 0; node < size(); ++node) {
        double term = std::popcount(lowered) % 2 == 0 ? 1 : -1;
        for (int vertex = 0; vertex <= dimension_; ++vertex)
          term *= factors[vertex][nodes_[node][vertex]][orders[vertex]];
        table(node, point) += term;
      }
    }
  }
  return table;
}

}  // namespace pdetrial::fem
