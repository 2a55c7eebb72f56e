#pragma once

#include <array>

#include "solvers/numerics/discrete_system.hpp"
#include "solvers/numerics/lu.hpp"
#include "solvers/numerics/sparse_solver.hpp"

namespace pdetrial::numerics {

/// Radau IIA collocation on a step of length 1. The solution is the polynomial through the start and the stages.
struct RadauScheme {
  /// `stages` is odd.
  explicit RadauScheme(int stages);

  [[nodiscard]] int stages() const { return static_cast<int>(nodes.size()) - 1; }
  /// Takes the stages' changes from the start to the polynomial's change at `place`, or to a derivative there.
  [[nodiscard]] Vector weights_at(double place, int order = 0) const;

  /// 0, and then the stages' places, the last of which is 1.
  std::vector<double> nodes;
  /// Column i is `weights_at(stage i, 1)`.
  Matrix to_rates;
  /// Its eigenvalues: the real one, and then one of each complex pair. With them, Newton's equations for all the stages
  /// fall apart into one system for each.
  Eigen::VectorXcd shifts;
  Eigen::MatrixXcd to_modes;
  Eigen::MatrixXcd from_modes;
};

/// Solves Newton's equations for the stages of a step, with one Jacobian for all of them.
class StageSolver {
 public:
  /// The first two must outlive it.
  StageSolver(const RadauScheme& scheme, const Dofs& dofs, int time_order);

  /// Takes the Jacobian at a state. The factors then need to be made again.
  void linearise(const DiscreteSystem& system, const State& state);
  /// Makes sure of factors for a step of this length. False where they are singular.
  [[nodiscard]] bool factorise(double step);

  /// The change of the stages that removes their residuals, a column each.
  [[nodiscard]] Matrix correction(const Matrix& residuals);
  /// The change of a state that removes its residual, if U' grows by `real_rate` for each unit of U.
  [[nodiscard]] Vector response_to(const Vector& residual) { return real_.solve(-residual); }
  [[nodiscard]] const Vector& scale() const { return real_.scale(); }
  [[nodiscard]] double real_rate() const { return scheme_.shifts[0].real() / step_; }

 private:
  const RadauScheme& scheme_;
  /// The derivatives of F by U, U' and, if it has that, U''.
  std::vector<SparseMatrix> parts_;
  /// That the factors are for; zero with none.
  double step_ = 0;
  SparseSolver real_;
  std::vector<std::unique_ptr<Lu<std::complex<double>>>> complex_;
};

}  // namespace pdetrial::numerics
