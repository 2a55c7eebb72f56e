#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solvers/numerics/block.hpp"
#include "solvers/numerics/direct_solver.hpp"

namespace pdetrial::numerics {

/// The degrees of freedom and their first two derivatives in time, at one time.
struct State {
  double time = 0;
  std::array<Vector, 3> rates{};
};

/// F(t, U, U', U'') = 0, as the sum of its blocks, with its Jacobian.
class DiscreteSystem {
 public:
  DiscreteSystem(int size, int space_dimension, std::vector<Block> blocks);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_linear() const { return linear_; }
  /// Whether the Jacobian is the same in every state.
  [[nodiscard]] bool has_fixed_jacobian() const { return linear_ && !jacobian_uses_time_; }
  /// Whether it is only approximate, since a basis is dense.
  [[nodiscard]] bool approximates_jacobian() const { return has_dense_basis_; }
  /// Residuals computed so far, one for each point.
  [[nodiscard]] long evaluations() const { return evaluations_; }

  /// For one unknown with a fixed Jacobian: from now on, residuals come from matrices, at a fraction of the cost. The
  /// data must be finite at `time`.
  void assemble_for_many_residuals(double time);

  [[nodiscard]] Vector residual(const State& state);
  /// dF/dU + rate * dF/dU' + rate² * dF/dU''. Its pattern never changes.
  [[nodiscard]] SparseMatrix jacobian(const State& state, double rate) const {
    return weighted_jacobian(state, {1, rate, rate * rate});
  }
  /// The sum of dF/dU, dF/dU' and dF/dU'' with these weights.
  [[nodiscard]] SparseMatrix weighted_jacobian(const State& state, const std::array<double, 3>& by_time_order) const;

 private:
  struct Compiled {
    /// A basis with the tables of one derivative.
    struct Operator {
      int basis;
      const double* tables;
      int time_order;
      bool differentiates;
    };
    /// The derivative of a test's coefficient by a trial's jet, which is column `column` of `partials`.
    struct Coupling {
      int test;
      int column;
    };

    Block block;
    std::vector<Operator> trials{};
    std::vector<Operator> tests{};
    /// By pair of test basis and trial basis, then by trial: the tests that share a trial share one product.
    std::map<std::pair<int, int>, std::map<int, std::vector<Coupling>>> couplings{};
    /// What depends on position alone. The programs' inputs are the jets, the time, and these columns.
    Matrix fixed{};
    problems::Program coefficients{};
    problems::Program partials{};
    bool uses_time = false;
    /// Whether the sites are elements that share a few tables, and all with one table have the same Jacobian.
    bool repeats_its_jacobians = false;
  };

  /// The derivative of F by one of U, U' and U''.
  struct Assembled {
    int time_order;
    SparseMatrix matrix;
    /// From the blocks, which give them without the rounding of the entries.
    Vector row_sums;
  };

  class JacobianAssembler;

  [[nodiscard]] SparseMatrix zero_jacobian() const;
  /// Of the parts for which `is_wanted` holds. An empty vector in the state stands for zeros.
  [[nodiscard]] Vector residual_of_parts(const State& state,
                                         const std::function<bool(const Compiled&)>& is_wanted) const;
  void compile(Compiled& part, int space_dimension);
  /// Calls `use(first_site, sites, outputs, thread)` for runs of sites, with the weighted outputs of `program` there.
  template <class Use>
  static void for_each_run(const Compiled& part, const problems::Program& program, const State& state, const Use& use);

  /// The moving loads' part of the residual, which is kept until the time changes.
  const Vector& moving_loads(const State& state);

  int size_;
  int space_dimension_;
  std::vector<Compiled> parts_;
  std::vector<std::function<Block(double)>> moving_;
  std::optional<std::pair<double, Vector>> moving_at_;
  /// With these, and the other parts' F at U = 0, only the parts that use the time are evaluated.
  std::vector<Assembled> assembled_;
  Vector fixed_loads_;
  /// Kept where the Jacobian is needed again.
  mutable SparseMatrix pattern_;
  bool linear_ = true;
  bool jacobian_uses_time_ = false;
  bool has_dense_basis_ = false;
  long evaluations_ = 0;
};

}  // namespace pdetrial::numerics
