#include "solvers/numerics/supernodal_solver.hpp"

#include <omp.h>

#include <algorithm>
#include <ranges>

namespace pdetrial::numerics {
namespace {

using Entries = Eigen::Map<const Matrix>;

/// On values that are gathered in the order of a supernode's rows.
void substitute_forwards(const Entries& entries, double* values) {
  for (Index column = 0; column < entries.cols(); ++column) {
    const double value = values[column] /= entries(column, column);
    const double* const below = entries.col(column).data();
    for (Index row = column + 1; row < entries.rows(); ++row) values[row] -= value * below[row];
  }
}

void substitute_backwards(const Entries& entries, double* values) {
  for (Index column = entries.cols() - 1; column >= 0; --column) {
    const Index below = entries.rows() - column - 1;
    values[column] -= entries.col(column).tail(below).dot(Vector::Map(values + column + 1, below));
    values[column] /= entries(column, column);
  }
}

}  // namespace

SupernodalSolver::SupernodalSolver(const cholmod_factor& factor)
    : permutation_(static_cast<const long*>(factor.Perm), factor.n) {
  const auto* const columns = static_cast<const long*>(factor.super);
  const auto* const row_starts = static_cast<const long*>(factor.pi);
  const auto* const entry_starts = static_cast<const long*>(factor.px);
  supernodes_.reserve(factor.nsuper);
  for (std::size_t i = 0; i < factor.nsuper; ++i) {
    const std::span rows(static_cast<const long*>(factor.s) + row_starts[i], row_starts[i + 1] - row_starts[i]);
    supernodes_.push_back({columns[i], rows,
                           Entries(static_cast<const double*>(factor.x) + entry_starts[i], std::ssize(rows),
                                   columns[i + 1] - columns[i])});
  }
  share_out(omp_get_max_threads());
}

void SupernodalSolver::share_out(int threads) {
  const auto count = static_cast<int>(supernodes_.size());
  std::vector<int> parents(count, count);
  std::vector<Index> subtree_sizes(count + 1);
  for (int i = 0; i < count; ++i) {
    const auto& [first_column, rows, entries] = supernodes_[i];
    if (entries.rows() > entries.cols()) {
      const auto after = std::ranges::upper_bound(supernodes_, rows[entries.cols()], {}, &Supernode::first_column);
      parents[i] = static_cast<int>(after - supernodes_.begin()) - 1;
    }
    subtree_sizes[i] += entries.size();
    subtree_sizes[parents[i]] += subtree_sizes[i];
  }

  constexpr int none = -1;
  const Index largest_subtree = subtree_sizes[count] / (Index{3} * threads);
  std::vector<int> owners(count + 1, none);
  std::vector<int> roots;
  for (int i = 0; i < count; ++i) {
    if (subtree_sizes[i] <= largest_subtree && subtree_sizes[parents[i]] > largest_subtree) roots.push_back(i);
  }
  std::ranges::stable_sort(roots, std::greater(), [&](int root) { return subtree_sizes[root]; });
  std::vector<Index> loads(threads);
  for (const int root : roots) {
    owners[root] = static_cast<int>(std::ranges::min_element(loads) - loads.begin());
    loads[owners[root]] += subtree_sizes[root];
  }
  for (int i = count - 1; i >= 0; --i) {
    if (owners[i] == none) owners[i] = owners[parents[i]];
  }
  shares_.resize(threads);
  for (int i = 0; i < count; ++i) (owners[i] == none ? top_ : shares_[owners[i]]).push_back(i);
}

Vector SupernodalSolver::solve(const Vector& right_side) const {
  Vector values = right_side(permutation_);
  // What each share subtracts from the values of the supernodes above it.
  std::vector<Vector> updates(shares_.size());
  const auto forwards = [&](const std::vector<int>& indices, Vector& update) {
    std::vector<double> local;
    for (const int index : indices) {
      const auto& [first, rows, entries] = supernodes_[index];
      local.assign(rows.size(), 0);
      for (Index k = 0; k < entries.cols(); ++k) local[k] = values[first + k] + update[first + k];
      substitute_forwards(entries, local.data());
      std::copy_n(local.begin(), entries.cols(), &values[first]);
      for (Index k = entries.cols(); k < entries.rows(); ++k) update[rows[k]] += local[k];
    }
  };
  const auto backwards = [&](const std::vector<int>& indices) {
    std::vector<double> local;
    for (const int index : std::views::reverse(indices)) {
      const auto& [first, rows, entries] = supernodes_[index];
      local.resize(rows.size());
      std::ranges::transform(rows, local.begin(), [&](long row) { return values[row]; });
      substitute_backwards(entries, local.data());
      std::copy_n(local.begin(), entries.cols(), &values[first]);
    }
  };

#pragma omp parallel for schedule(static)
  for (Index share = 0; share < std::ssize(shares_); ++share)
    forwards(shares_[share], updates[share].setZero(values.size()));
  for (std::size_t share = 1; share < updates.size(); ++share) updates[0] += updates[share];
  forwards(top_, updates[0]);
  backwards(top_);
#pragma omp parallel for schedule(static)
  for (const std::vector<int>& share : shares_) backwards(share);

  Vector solution(values.size());
  solution(permutation_) = values;
  return solution;
}

}  // namespace pdetrial::numerics
