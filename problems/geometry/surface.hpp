#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "core/matrix.hpp"
#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// One end of an axis: a face of a box, or the initial time.
struct Plane {
  int axis;
  bool upper;
};

/// A surface as the image of a unit box. Its parameters take the places of the first axes in space, and the last axis
/// in space is left flat.
struct Chart {
  /// Each coordinate in space, as an expression in the parameters.
  std::vector<Expr> coordinates;
  /// The same for the rows of a table, in place.
  std::function<void(Matrix& points)> map;
  /// The surface's measure, which the parameters cover evenly.
  double measure;
};

/// A smooth piece of a boundary.
class Surface {
 public:
  virtual ~Surface() = default;

  /// Null unless it is an end of an axis.
  [[nodiscard]] virtual const Plane* plane() const { return nullptr; }
  /// Null for an end of an axis, which the other axes span.
  [[nodiscard]] virtual const Chart* chart() const { return nullptr; }
  [[nodiscard]] virtual bool is_curved() const { return false; }

  /// The outward unit normal along the first axes, as a function of position. Along the others it is zero.
  [[nodiscard]] virtual std::vector<Expr> normal() const = 0;
  /// What takes the place of each axis that changes, when a point moves to the nearest on the surface's whole plane,
  /// line or circle.
  [[nodiscard]] virtual std::map<Expr, Expr> projection() const = 0;
  /// The nearest point of the surface, at the same time.
  [[nodiscard]] virtual Vector nearest_to(Vector point) const = 0;

  /// As the outside protocol sends it: its `shape`, and what places it.
  [[nodiscard]] virtual nlohmann::json describe() const = 0;
};

std::shared_ptr<const Surface> make_surface(Plane plane, double position);

}  // namespace pdetrial::problems
