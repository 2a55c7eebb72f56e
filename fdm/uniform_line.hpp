#pragma once

#include "solvers/numerics/grid.hpp"
#include "solvers/numerics/spacing.hpp"

namespace pdetrial::fdm {

using numerics::Stencil;
using problems::Trace;

/// A line that is evenly spaced within each piece, with local stencils. Between nodes it interpolates by polynomials of
/// one degree above the scheme's order, which never reach across the end of a piece.
class UniformLine final : public numerics::Line {
 public:
  UniformLine(numerics::GridLine line, bool periodic, int order);
  static std::shared_ptr<const Line> load(const solvers::Json& saved);

  [[nodiscard]] bool is_interface(int place) const override;
  /// Central where that fits, and otherwise one-sided.
  [[nodiscard]] Stencil stencil(int place, int order, int accuracy, Trace trace) const override;
  void interpolate(double at, int order, Stencil& result) const override;
  [[nodiscard]] solvers::Json save() const override;

  /// The first derivative at a node from the middles of cells, which `first` then counts.
  [[nodiscard]] Stencil staggered(int node, int accuracy) const;

  /// The derivative of a flux at an end, from the middles of cells and the flux at the end itself.
  struct Closure {
    Stencil middles;
    double at_end;
  };
  /// The one with which the nodes' derivatives, summed by a quadrature of this accuracy, leave only the fluxes at the
  /// two ends. Nothing where the piece at that end is too short for it.
  [[nodiscard]] std::optional<Closure> closure(bool upper, int accuracy) const;

 private:
  /// A stencil on `width` places two apart.
  [[nodiscard]] Stencil weights_on(int first_place, int width, int place, int order) const;

  std::vector<int> breaks_;
  int order_;
};

}  // namespace pdetrial::fdm
