#pragma once

#include <map>
#include <vector>

#include "fem/mesh.hpp"
#include "fem/simplex.hpp"

namespace pdetrial::fem {

/// The map from the reference simplex onto a cell, at some reference points.
struct Mapped {
  Matrix points;
  /// For each point, the inverse Jacobian: entry (a, i) is the derivative of reference coordinate a along axis i.
  /// Missing dimensions are filled in with the identity.
  std::vector<Eigen::Matrix3d> inverse;
  Vector volume;
};

/// A mesh with the shape of each cell: straight, or a polynomial image of the reference where an edge lies on a circle.
class Geometry {
 public:
  /// `curved` holds, for each curved cell, the images of the nodes of the element of this degree.
  Geometry(Mesh mesh, int degree, std::map<int, Matrix> curved);
  /// Curves the cells whose faces lie on the domain's circles.
  static Geometry fitted(Mesh mesh, const Faces& faces, const problems::Domain& domain, int degree);

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] int dimension() const { return mesh_.dimension(); }
  [[nodiscard]] int degree() const { return curved_element_.degree(); }
  [[nodiscard]] const std::map<int, Matrix>& curved() const { return curved_; }

  /// A cell's vertices, a row each.
  [[nodiscard]] Matrix corners(int cell) const;
  /// A derivative of the map by reference coordinates, a row for each reference point.
  [[nodiscard]] Matrix image(int cell, const Matrix& reference, const Derivative& derivative = {}) const;
  [[nodiscard]] Mapped map(int cell, const Matrix& reference) const;
  /// A derivative in space, of order at most 2, of an element's functions (rows) at reference points (columns).
  [[nodiscard]] Matrix tabulate(const Element& element, int cell, const Matrix& reference, const Mapped& mapped,
                                const Derivative& derivative) const;

 private:
  Mesh mesh_;
  Element straight_element_;
  Element curved_element_;
  std::map<int, Matrix> curved_;
};

}  // namespace pdetrial::fem
