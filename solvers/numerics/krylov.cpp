#include "solvers/numerics/krylov.hpp"

#include <Eigen/Jacobi>
#include <cmath>
#include <vector>

namespace pdetrial::numerics {
namespace {

constexpr int most_iterations = 150;

/// Solves `times(x) = right_side`, until the residual is at most `enough`. Not finite where it stays above that.
Vector gmres(const std::function<Vector(const Vector&)>& times, const Vector& right_side, double enough) {
  const double size = right_side.norm();
  if (!(size > enough)) return right_side;
  std::vector<Vector> basis{right_side / size};
  std::vector<Eigen::JacobiRotation<double>> rotations;
  // Hessenberg's matrix and the right side, both rotated so that the first is triangular.
  Matrix triangle(most_iterations + 1, most_iterations);
  Vector rotated = size * Vector::Unit(most_iterations + 1, 0);
  int count = 0;
  for (; count < most_iterations && std::abs(rotated[count]) > enough; ++count) {
    Vector next = times(basis.back());
    auto column = triangle.col(count);
    for (int i = 0; i <= count; ++i) {
      column[i] = basis[i].dot(next);
      next -= column[i] * basis[i];
    }
    column[count + 1] = next.norm();
    basis.emplace_back(next.normalized());
    for (int i = 0; i < count; ++i) column.applyOnTheLeft(i, i + 1, rotations[i].adjoint());
    rotations.emplace_back().makeGivens(column[count], column[count + 1]);
    column.applyOnTheLeft(count, count + 1, rotations.back().adjoint());
    rotated.applyOnTheLeft(count, count + 1, rotations.back().adjoint());
  }
  if (!(std::abs(rotated[count]) <= enough)) return Vector::Constant(right_side.size(), NAN);
  const Vector weights = triangle.topLeftCorner(count, count).triangularView<Eigen::Upper>().solve(rotated.head(count));
  Vector solution = Vector::Zero(right_side.size());
  for (int i = 0; i < count; ++i) solution += weights[i] * basis[i];
  return solution;
}

}  // namespace

Vector true_correction(const Corrector& approximate, const Vector& values, const Vector& scale, bool is_linear) {
  const Vector first = approximate(values).cwiseQuotient(scale);
  const double size = std::max(values.cwiseQuotient(scale).norm(), first.norm());
  const double step = is_linear ? size : 1e-7 * size;
  const auto times = [&](const Vector& direction) -> Vector {
    return (first - approximate(values + step * direction.cwiseProduct(scale)).cwiseQuotient(scale)) / step;
  };
  return gmres(times, first, std::max(1e-6 * first.norm(), 1e-14 * size)).cwiseProduct(scale);
}

}  // namespace pdetrial::numerics
