#include "fem/geometry.hpp"

#include <Eigen/LU>
#include <cmath>

namespace pdetrial::fem {

Geometry::Geometry(Mesh mesh, int degree, std::map<int, Matrix> curved)
    : mesh_(std::move(mesh)),
      straight_element_(dimension(), 1),
      curved_element_(dimension(), degree),
      curved_(std::move(curved)) {}

Geometry Geometry::fitted(Mesh mesh, const Faces& faces, const problems::Domain& domain, int degree) {
  Geometry geometry(std::move(mesh), degree, {});
  const Element& element = geometry.curved_element_;
  for (std::size_t side = 0; side < domain.sides.size(); ++side) {
    const problems::Surface& surface = *domain.sides[side].surface;
    if (!surface.is_curved() || degree == 1) continue;
    for (const Face& face : faces.by_side[side]) {
      const Matrix straight = geometry.image(face.cell, element.points());
      Matrix& nodes = geometry.curved_.try_emplace(face.cell, straight).first->second;
      const std::vector<int> ends = local_vertices(geometry.mesh_, face);
      const Matrix corners = geometry.corners(face.cell);
      for (int node = 0; node < element.size(); ++node) {
        // The edge's bulge is blended inwards by a polynomial factor, which keeps the element's order.
        const double a = static_cast<double>(element.nodes()[node][ends[0]]) / degree;
        const double b = static_cast<double>(element.nodes()[node][ends[1]]) / degree;
        if (a * b == 0) continue;
        const double along = (1 + b - a) / 2;
        const Vector chord = (1 - along) * corners.row(ends[0]) + along * corners.row(ends[1]);
        nodes.row(node) += a * b / (along * (1 - along)) * (surface.nearest_to(chord) - chord);
      }
    }
  }
  return geometry;
}

Matrix Geometry::corners(int cell) const {
  return Matrix::NullaryExpr(dimension() + 1, dimension(),
                             [&](Index local, Index axis) { return mesh_.vertices(mesh_.cells[cell][local], axis); });
}

Matrix Geometry::image(int cell, const Matrix& reference, const Derivative& derivative) const {
  const auto curved = curved_.find(cell);
  if (curved != curved_.end()) return curved_element_.tabulate(reference, derivative).transpose() * curved->second;
  return straight_element_.tabulate(reference, derivative).transpose() * corners(cell);
}

Mapped Geometry::map(int cell, const Matrix& reference) const {
  Mapped mapped{.points = image(cell, reference),
                .inverse = std::vector<Eigen::Matrix3d>(reference.rows(), Eigen::Matrix3d::Identity()),
                .volume = Vector(reference.rows())};
  for (int a = 0; a < dimension(); ++a) {
    const Matrix tangents = image(cell, reference, {a});
    for (Index point = 0; point < reference.rows(); ++point)
      mapped.inverse[point].col(a).head(dimension()) = tangents.row(point);
  }
  for (Index point = 0; point < reference.rows(); ++point) {
    mapped.volume[point] = std::abs(mapped.inverse[point].determinant());
    mapped.inverse[point] = mapped.inverse[point].inverse().eval();
  }
  return mapped;
}

Matrix Geometry::tabulate(const Element& element, int cell, const Matrix& reference, const Mapped& mapped,
                          const Derivative& derivative) const {
  if (derivative.empty()) return element.tabulate(reference);
  const auto inverse = [&](int a, int axis) {
    return Vector(Vector::NullaryExpr(reference.rows(), [&](Index point) { return mapped.inverse[point](a, axis); }));
  };
  Matrix table = Matrix::Zero(element.size(), reference.rows());
  for (int a = 0; a < dimension(); ++a) {
    if (derivative.size() == 1) table += element.tabulate(reference, {a}) * inverse(a, derivative[0]).asDiagonal();
    for (int b = 0; derivative.size() == 2 && b < dimension(); ++b) {
      Matrix second = element.tabulate(reference, {a, b});
      // On a curved cell, part of a second derivative by reference coordinates is the map's own.
      for (int axis = 0; curved_.contains(cell) && axis < dimension(); ++axis) {
        second -=
            tabulate(element, cell, reference, mapped, {axis}) * image(cell, reference, {a, b}).col(axis).asDiagonal();
      }
      table += second * inverse(a, derivative[0]).cwiseProduct(inverse(b, derivative[1])).asDiagonal();
    }
  }
  return table;
}

}  // namespace pdetrial::fem
