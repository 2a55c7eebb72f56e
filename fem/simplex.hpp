#pragma once

#include <array>
#include <vector>

#include "problems/geometry/quadrature.hpp"
#include "problems/symbolic/expression.hpp"

/// The reference interval, triangle and tetrahedron. Vertex 0 is the origin, and vertex a + 1 the end of axis a.
namespace pdetrial::fem {

using problems::Derivative;
using problems::Rule;

/// A rule that is exact for polynomials of this degree. In no dimensions it is one point.
Rule simplex_rule(int dimension, int degree);

/// Lagrange polynomials on equally spaced nodes.
class Element {
 public:
  /// A node's barycentric coordinates, times the degree.
  using Node = std::array<int, 4>;

  Element(int dimension, int degree);

  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  /// The nodes' coordinates, a row each.
  [[nodiscard]] Matrix points() const;
  /// A derivative of order at most 2 of every polynomial (rows) at every point (columns).
  [[nodiscard]] Matrix tabulate(const Matrix& points, const Derivative& derivative = {}) const;

 private:
  [[nodiscard]] Matrix compute_table(const Matrix& points, const Derivative& derivative) const;

  int dimension_;
  int degree_;
  std::vector<Node> nodes_;
};

}  // namespace pdetrial::fem
