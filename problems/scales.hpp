#pragma once

#include <vector>

#include "problems/problem.hpp"

namespace pdetrial::problems {

/// Typical sizes, estimated from a problem's own data. They change with its units, so whatever is measured in them does
/// not: each axis spans two units, and each unknown is `offset + size * (something near 1)`.
class Scales {
 public:
  explicit Scales(const Problem& problem);

  /// The mean of the values that conditions give the unknown; zero with none.
  [[nodiscard]] double offset(int unknown) const { return offsets_[unknown]; }
  [[nodiscard]] double size(int unknown) const { return sizes_[unknown]; }
  /// The typical size of a derivative of an unknown.
  [[nodiscard]] double size(const Expr& jet) const;
  /// The typical size of a residual's largest term, over the points where it is imposed.
  [[nodiscard]] double size_of_terms(const Expr& residual, const Matrix& points) const;

 private:
  /// The root mean square of an expression, with the jets at their offsets plus `spread` times their sizes.
  [[nodiscard]] double typical(const Expr& e, const Matrix& points, double spread) const;
  /// The largest term of a residual in one unknown, for each unit of that unknown's size.
  [[nodiscard]] double gain(const Expr& residual, const Matrix& points, int unknown) const;
  [[nodiscard]] double wavenumber(const Derivative& derivative) const;

  std::vector<double> half_lengths_;
  std::vector<double> offsets_;
  std::vector<double> sizes_;
};

/// A relation of the problem, with a few points at which it holds.
struct Sampled {
  Expr residual;
  Matrix points;
};
Sampled sampled(const Domain& domain, const Expr& equation);
Sampled sampled(const Domain& domain, const Condition& condition);
Sampled sampled(const Domain& domain, const Constraint& constraint);

}  // namespace pdetrial::problems
