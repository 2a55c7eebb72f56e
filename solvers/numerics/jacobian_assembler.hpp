#pragma once

#include <algorithm>
#include <utility>

#include "solvers/numerics/dense.hpp"
#include "solvers/numerics/discrete_system.hpp"

namespace pdetrial::numerics {

/// One thread's work on the rows of one basis and the columns of another.
class DiscreteSystem::JacobianAssembler {
 public:
  static constexpr int most_repeated_tables = 200;
  using Couplings = decltype(Compiled::couplings)::value_type;

  JacobianAssembler(const Compiled& part, const Couplings& couplings, const std::array<double, 3>& by_time_order)
      : part_(part),
        by_trial_(couplings.second),
        by_time_order_(by_time_order),
        rows_(part.block.bases[couplings.first.first]),
        columns_(part.block.bases[couplings.first.second]),
        locals_(part.repeats_its_jacobians ? most_repeated_tables : 1),
        tested_(Matrix::Zero(rows_.width, part.block.points_per_site)),
        sorted_(columns_.width) {}

  /// Adds a site's entries to `values`, which are laid out as those of `pattern`. Its partials start at `first_point`.
  void add(Index site, const Matrix& partials, Index first_point, const SparseMatrix& pattern, double* values) {
    Matrix& local = locals_[part_.repeats_its_jacobians ? rows_.table_of_site[site] : 0];
    if (local.size() == 0 || !part_.repeats_its_jacobians) integrate(site, partials, first_point, local);
    for (int j = 0; j < columns_.width; ++j) sorted_[j] = {columns_.dofs[site * columns_.width + j], j};
    std::ranges::sort(sorted_);
    const int* const indices = pattern.innerIndexPtr();
    for (int i = 0; i < rows_.width; ++i) {
      const int row = rows_.dofs[site * rows_.width + i];
      if (row < 0) continue;
      const int* entry = std::lower_bound(indices + pattern.outerIndexPtr()[row],
                                          indices + pattern.outerIndexPtr()[row + 1], sorted_[0].first);
      for (const auto& [column, j] : sorted_) {
        while (*entry != column) ++entry;
        values[entry - indices] += local(j, i);
      }
    }
  }

 private:
  /// Adds to `local` the sum over points of each trial function times each row of `tested`, and clears that.
  static void add_products(Matrix& tested, const double* trials, Matrix& local) {
    constexpr Index fewest_for_blas = 1000;
    if (tested.size() * local.rows() >= fewest_for_blas) {
      add_times_transposed(Matrix::Map(trials, local.rows(), tested.cols()), tested, local);
      tested.setZero();
      return;
    }
    for (Index point = 0; point < tested.cols(); ++point) {
      for (Index i = 0; i < tested.rows(); ++i) {
        const double factor = std::exchange(tested(i, point), 0);
        for (Index j = 0; j < local.rows(); ++j) local(j, i) += factor * trials[point * local.rows() + j];
      }
    }
  }

  /// Plain loops, since a stencil's products are so small that Eigen's set-up would outweigh them.
  void integrate(Index site, const Matrix& partials, Index first_point, Matrix& local) {
    local.setZero(columns_.width, rows_.width);
    for (const auto& [trial, with_tests] : by_trial_) {
      const double weight = by_time_order_[part_.trials[trial].time_order];
      if (weight == 0) continue;
      for (const auto& [test, column] : with_tests) {
        const double* tests = table_at(part_.block, rows_, part_.tests[test].tables, site);
        for (Index point = 0; point < tested_.cols(); ++point) {
          const double slope = weight * partials(first_point + point, column);
          for (Index i = 0; i < rows_.width; ++i) tested_(i, point) += slope * tests[point * rows_.width + i];
        }
      }
      add_products(tested_, table_at(part_.block, columns_, part_.trials[trial].tables, site), local);
    }
  }

  const Compiled& part_;
  const Couplings::second_type& by_trial_;
  const std::array<double, 3>& by_time_order_;
  const Basis& rows_;
  const Basis& columns_;
  /// By table, where they repeat.
  std::vector<Matrix> locals_;
  Matrix tested_;
  /// A site's columns, each with its place in the basis.
  std::vector<std::pair<int, int>> sorted_;
};

}  // namespace pdetrial::numerics
