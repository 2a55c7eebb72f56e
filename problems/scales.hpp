#pragma once

#include <vector>

#include "problems/geometry/region.hpp"
#include "problems/problem.hpp"

namespace pdetrial::problems {

/// A relation of the problem, with a few points at which it holds. They miss no feature of its data.
struct Sampled {
  Expr residual;
  Matrix points;
  /// Of a quadrature, scaled to add up to 1.
  Vector weights;
};
/// The points follow the features of `also` too.
Sampled sampled(const Expr& relation, const Region& region, const std::vector<Expr>& also = {});
Sampled sampled(const Domain& domain, const Expr& equation);
Sampled sampled(const Domain& domain, const Condition& condition);
Sampled sampled(const Domain& domain, const Constraint& constraint);

/// Typical sizes, estimated from a problem's own data unless it states them. They change with its units, so whatever is
/// measured in them does not: each axis spans two units, and each unknown is `offset + size * (something near 1)`.
class Scales {
 public:
  explicit Scales(const Problem& problem);

  /// The mean of the values that conditions give the unknown; zero with none.
  [[nodiscard]] double offset(int unknown) const { return offsets_[unknown]; }
  [[nodiscard]] double size(int unknown) const { return sizes_[unknown]; }
  /// The typical size of a derivative of an unknown.
  [[nodiscard]] double size(const Expr& jet) const;
  /// The typical size of a relation's largest term.
  [[nodiscard]] double size_of_terms(const Sampled& relation) const;
  /// The typical size of the coefficient of one of its jets.
  [[nodiscard]] double coefficient(const Sampled& relation, const Expr& jet) const;
  /// The largest term of a relation in one unknown, for each unit of that unknown's size.
  [[nodiscard]] double gain(const Sampled& relation, int unknown) const;

 private:
  /// An expression at a relation's points, with the jets at their offsets plus `spread` times their sizes.
  [[nodiscard]] Vector values_of(const Expr& e, const Sampled& relation, double spread) const;
  /// The size of their root mean square, but for what a thin spike adds to that.
  [[nodiscard]] double typical(const Expr& e, const Sampled& relation, double spread) const;
  /// The size of an equation's source, with its short waves counted for as little as they move the unknown.
  [[nodiscard]] double effective_load(const Problem& problem, const Sampled& equation, int unknown) const;
  /// Raises an unknown's size until its terms in a relation match a load.
  void grow(int unknown, const Sampled& relation, double load);
  [[nodiscard]] double wavenumber(const Derivative& derivative) const;

  std::vector<double> half_lengths_;
  std::vector<double> offsets_;
  std::vector<double> sizes_;
};

}  // namespace pdetrial::problems
