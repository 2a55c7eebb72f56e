#pragma once

#include <map>
#include <vector>

#include "solvers/numerics/loads.hpp"

namespace pdetrial::fem {

using problems::Expr;

/// An integrand: for each jet of a test function, the expression that multiplies it. Test function k belongs to unknown
/// k. On a face between two cells, the jets of the second have the trace `from_neighbour`.
using Form = std::map<Expr, Expr>;

/// What a form may use in a cell: its extent along an axis.
inline Expr cell_extent(int axis) { return Expr::slot({"cell extent"}, axis); }
/// On a face: the normal out of the first cell, and the lesser height of the cells over the face.
inline Expr face_normal(int axis) { return Expr::slot({"face normal"}, axis); }
inline Expr face_height() { return Expr::slot({"face height"}); }

struct WeakForm {
  struct Side {
    /// Integrated over the side's faces.
    Form natural;
    /// By unknown, a residual that holds at the side's nodes in place of the equation.
    std::map<int, Expr> essential;
  };
  /// A term that is too thin for the elements' own points, and is left out of the forms.
  struct Load {
    int unknown;
    /// Or `Region::inside`.
    int side;
    Expr density;
  };
  Form cells;
  /// Empty below third order.
  Form interior_faces;
  std::vector<Side> sides;
  std::vector<Load> loads{};
};

/// Which equation is tested with each unknown's functions.
enum class Pairing : std::uint8_t {
  by_highest_derivative,
  /// As they are listed. A side may then give both an unknown and its slope, which enters another unknown's flux.
  in_order,
};

/// The Galerkin form of the equations, for elements of these degrees: with streamline diffusion where convection
/// dominates a cell, a viscosity at shocks, and C0 interior penalties above second order. Calls `solvers::unsupported`
/// where it has none. Without `thin`, no load is split off.
WeakForm derive_weak_form(const problems::Problem& problem, const std::vector<int>& degrees,
                          const numerics::ThinLoads* thin = nullptr, Pairing pairing = Pairing::by_highest_derivative);

}  // namespace pdetrial::fem
