#include "solvers/numerics/multigrid.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace pdetrial::numerics {
namespace {

using Entry = SparseMatrix::InnerIterator;

constexpr Index most_direct_unknowns = 1500;
constexpr int max_iterations = 40;

/// Along each axis, the cells of a grid with twice the nodes' spacing or, where the coupling is weak, the same.
Eigen::ArrayXd coarse_cells(const SparseMatrix& matrix, const NodeLayout& layout, const Eigen::ArrayXd& extent) {
  const Matrix& at = layout.positions;
  Eigen::ArrayXd coupling = Eigen::ArrayXd::Zero(at.cols());
  std::vector<std::vector<double>> spacings(at.cols());
  for (Index row = 0; row < matrix.rows(); row += 1 + matrix.rows() / 997) {
    for (Index axis = 0; axis < at.cols() && !layout.holds_condition[row]; ++axis) {
      double nearest = HUGE_VAL;
      for (Entry entry(matrix, row); entry; ++entry) {
        if (layout.unknowns[entry.col()] != layout.unknowns[row]) continue;
        const Eigen::ArrayXd step = (at.row(entry.col()) - at.row(row)).array().abs().transpose() / extent;
        if (step.maxCoeff() > 0.5) continue;  // across a periodic side
        coupling[axis] -= entry.value() / matrix.coeff(row, row) * step[axis] * step[axis];
        if (step[axis] > 0.3 * step.maxCoeff()) nearest = std::min(nearest, step[axis]);
      }
      if (std::isfinite(nearest)) spacings[axis].push_back(nearest);
    }
  }
  Eigen::ArrayXd cells = Eigen::ArrayXd::Ones(at.cols());
  for (Index axis = 0; axis < at.cols(); ++axis) {
    std::ranges::sort(spacings[axis]);
    if (!spacings[axis].empty()) cells[axis] = std::round(1 / spacings[axis][spacings[axis].size() / 2]);
  }
  coupling *= cells.square();
  return (coupling >= 0.3 * coupling.maxCoeff()).select((cells / 2).ceil(), cells);
}

/// A Cartesian grid over some nodes, once for each unknown.
class Overlay {
 public:
  Overlay(const SparseMatrix& matrix, const NodeLayout& layout)
      : at_(layout.positions),
        unknowns_(layout.unknowns),
        lower_(at_.colwise().minCoeff()),
        extent_(at_.colwise().maxCoeff().transpose().array() - lower_),
        cells_(coarse_cells(matrix, layout, extent_)) {}

  using Corners = std::array<std::pair<int, double>, 8>;

  [[nodiscard]] int size() const { return (unknowns_.back() + 1) * per_unknown_; }
  [[nodiscard]] int unknown(int node) const { return node / per_unknown_; }

  /// The grid nodes around a node, rising, with their multilinear weights.
  [[nodiscard]] Corners corners(Index row) const {
    Corners result{{{unknowns_[row] * per_unknown_, 1.0}}};
    for (int axis = 0, count = 1, stride = 1; axis < at_.cols();
         count *= 2, stride *= static_cast<int>(cells_[axis++]) + 1) {
      const double place = (at_(row, axis) - lower_[axis]) / extent_[axis] * cells_[axis];
      const int cell = std::min(static_cast<int>(place), static_cast<int>(cells_[axis]) - 1);
      for (int k = 0; k < count; ++k) {
        result[k].first += cell * stride;
        result[count + k] = {result[k].first + stride, result[k].second * (place - cell)};
        result[k].second *= 1 - (place - cell);
      }
    }
    return result;
  }

  [[nodiscard]] double position(int node, int axis) const {
    for (int before = 0; before < axis; ++before) node /= static_cast<int>(cells_[before]) + 1;
    return lower_[axis] + extent_[axis] * (node % (static_cast<int>(cells_[axis]) + 1)) / cells_[axis];
  }

 private:
  const Matrix& at_;
  const std::vector<int>& unknowns_;
  Eigen::ArrayXd lower_;
  Eigen::ArrayXd extent_;
  Eigen::ArrayXd cells_;
  int per_unknown_ = static_cast<int>((cells_ + 1).prod());
};

/// Interpolation from the next level, whose layout it makes. A grid node is kept if it is the nearest to some node, and
/// is fixed at zero if the nearest of those has a given value.
SparseMatrix interpolation(const SparseMatrix& matrix, const NodeLayout& layout, NodeLayout& coarse) {
  const Overlay grid(matrix, layout);
  const auto is_fixed = [&](Index row) { return layout.holds_condition[row] && gives_its_value(matrix, row); };
  std::vector<std::pair<double, Index>> nearest(grid.size());
  for (Index row = 0; row < matrix.rows(); ++row) {
    const auto [node, weight] = std::ranges::max(grid.corners(row), {}, &Overlay::Corners::value_type::second);
    nearest[node] = std::max(nearest[node], {weight, row});
  }
  std::vector<int> number(grid.size(), -1);
  const Index kept = std::ranges::count_if(nearest, [](const auto& vote) { return vote.first > 0; });
  coarse = {.positions = Matrix(kept, layout.positions.cols())};
  for (int node = 0; node < grid.size(); ++node) {
    if (nearest[node].first == 0) continue;
    number[node] = static_cast<int>(coarse.holds_condition.size());
    coarse.unknowns.push_back(grid.unknown(node));
    coarse.holds_condition.push_back(is_fixed(nearest[node].second));
    for (int axis = 0; axis < coarse.positions.cols(); ++axis)
      coarse.positions(number[node], axis) = grid.position(node, axis);
  }
  SparseMatrix result(matrix.rows(), coarse.positions.rows());
  result.reserve(4 * matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) {
    result.startVec(row);
    if (is_fixed(row)) continue;
    const Overlay::Corners corners = grid.corners(row);
    double total = 0;
    for (const auto& [node, weight] : corners) total += number[node] >= 0 ? weight : 0;
    for (const auto& [node, weight] : corners) {
      if (weight > 1e-9 && number[node] >= 0 && !coarse.holds_condition[number[node]])
        result.insertBack(row, number[node]) = weight / total;
    }
  }
  result.finalize();
  return result;
}

/// R A P, with each thread's rows summed in a dense buffer. Empty rows get a 1 on the diagonal.
SparseMatrix galerkin(const SparseMatrix& r, const SparseMatrix& a, const SparseMatrix& p) {
  std::vector<SparseMatrix> shares(omp_get_max_threads());
#pragma omp parallel for schedule(static)
  for (Index thread = 0; thread < std::ssize(shares); ++thread) {
    const Index first = r.rows() * thread / std::ssize(shares);
    SparseMatrix& share = shares[thread];
    share.resize(r.rows() * (thread + 1) / std::ssize(shares) - first, p.cols());
    std::vector<double> sums(p.cols());
    std::vector<Index> last_row(p.cols(), -1);
    std::vector<Index> columns;
    for (Index row = first; row < first + share.rows(); ++row) {
      columns.assign(1, row);
      last_row[row] = row;
      for (Entry i(r, row); i; ++i) {
        for (Entry j(a, i.col()); j; ++j) {
          const double factor = i.value() * j.value();
          for (Entry k(p, j.col()); k; ++k) {
            if (std::exchange(last_row[k.col()], row) != row) columns.push_back(k.col());
            sums[k.col()] += factor * k.value();
          }
        }
      }
      if (sums[row] == 0 && columns.size() == 1) sums[row] = 1;
      std::ranges::sort(columns);
      share.startVec(row - first);
      for (const Index column : columns) share.insertBack(row - first, column) = std::exchange(sums[column], 0);
    }
    share.finalize();
  }
  SparseMatrix result(r.rows(), p.cols());
  for (Index first = 0; const SparseMatrix& share : shares)
    result.middleRows(std::exchange(first, first + share.rows()), share.rows()) = share;
  return result;
}

/// Calls `use(row, that row of the matrix times x)`.
template <class Use>
void for_each_product(const SparseMatrix& matrix, const Vector& x, const Use& use) {
#pragma omp parallel for schedule(static) if (matrix.rows() > 10'000)
  for (Index row = 0; row < matrix.rows(); ++row) {
    double sum = 0;
    for (Entry entry(matrix, row); entry; ++entry) sum += entry.value() * x[entry.col()];
    use(row, sum);
  }
}

/// A row's product with a vector, one run of columns after another.
class RowProduct {
 public:
  RowProduct(const SparseMatrix& matrix, Index row) : entry_(matrix, row) {}

  double up_to(Index column, const Vector& values) {
    double sum = 0;
    for (; entry_ && entry_.col() < column; ++entry_) sum += entry_.value() * values[entry_.col()];
    return sum;
  }

  void skip_to(Index column) {
    while (entry_ && entry_.col() < column) ++entry_;
  }

 private:
  Entry entry_;
};

/// One Gauss-Seidel sweep: forwards from zero, or backwards from `start`. The threads take one unknown at a time, and
/// each sweeps its own share of that. `ends` has the row after each unknown's last.
void sweep(const SparseMatrix& matrix, const Vector& inverse_diagonal, const std::vector<Index>& ends,
           const Vector& right_side, const Vector* start, Vector& values) {
#pragma omp parallel if (matrix.rows() > 10'000)
  for (std::size_t turn = 0; turn < ends.size(); ++turn) {
    const std::size_t unknown = start == nullptr ? turn : ends.size() - 1 - turn;
    const Index begin = unknown == 0 ? 0 : ends[unknown - 1];
    const Index end = ends[unknown];
    const Index own_begin = begin + (end - begin) * omp_get_thread_num() / omp_get_num_threads();
    const Index own_end = begin + (end - begin) * (omp_get_thread_num() + 1) / omp_get_num_threads();
    for (Index row = own_begin; start == nullptr && row < own_end; ++row) {
      RowProduct product(matrix, row);
      double sum = product.up_to(begin, values);
      product.skip_to(own_begin);
      sum += product.up_to(row, values);
      values[row] = (right_side[row] - sum) * inverse_diagonal[row];
    }
    for (Index row = own_end - 1; start != nullptr && row >= own_begin; --row) {
      // The other threads' shares are taken as they were at the start.
      RowProduct product(matrix, row);
      double sum = product.up_to(begin, values);
      sum += product.up_to(own_begin, *start);
      sum += product.up_to(own_end, values);
      sum += product.up_to(end, *start);
      sum += product.up_to(matrix.cols(), values);
      values[row] += (right_side[row] - sum) * inverse_diagonal[row];
    }
#pragma omp barrier
  }
}

}  // namespace

bool Multigrid::build(const SparseMatrix& matrix, const NodeLayout& layout) {
  finest_ = &matrix;
  levels_.clear();
  levels_.emplace_back();
  NodeLayout& coarse = coarsest_layout_;
  for (const NodeLayout* fine = &layout; matrix_of(levels_.size() - 1).rows() > most_direct_unknowns; fine = &coarse) {
    const SparseMatrix& current = matrix_of(levels_.size() - 1);
    Level& level = levels_.back();
    level.inverse_diagonal = current.diagonal().cwiseInverse();
    for (int unknown = 0; unknown <= fine->unknowns.back(); ++unknown)
      level.ends.push_back(std::ranges::upper_bound(fine->unknowns, unknown) - fine->unknowns.begin());
    NodeLayout next;
    SparseMatrix plain = interpolation(current, *fine, next);
    if (!level.inverse_diagonal.allFinite() || 4 * plain.cols() > 3 * plain.rows()) return false;
    // A stencil's condition on a derivative is met by the interpolation itself, and takes no part in the restriction.
    Vector is_condition(current.rows());
    for (Index row = 0; row < current.rows(); ++row)
      is_condition[row] = fine->holds_condition[row] && !gives_its_value(current, row) ? 1 : 0;
    if (is_condition.any()) {
      SparseMatrix conditions = is_condition.cwiseProduct(level.inverse_diagonal).asDiagonal() * current;
      conditions.prune(0.0);
      level.prolongation = plain - SparseMatrix(conditions * plain);
      plain.prune([&](Index row, Index, double) { return is_condition[row] == 0; });
    }
    level.restriction = plain.transpose();
    if (!is_condition.any()) level.prolongation.swap(plain);
    levels_.emplace_back().matrix = galerkin(level.restriction, current, level.prolongation);
    coarse = std::move(next);
  }
  return coarsest_.emplace(coarse).factorise(matrix_of(levels_.size() - 1));
}

void Multigrid::cycle(std::size_t level, const Vector& right_side, Vector& solution) const {
  if (level + 1 == levels_.size()) {
    solution = coarsest_->solve(right_side);  // NOLINT(bugprone-unchecked-optional-access): built before any solve
    return;
  }
  const Level& here = levels_[level];
  const SparseMatrix& matrix = matrix_of(level);
  solution.resize(matrix.rows());
  sweep(matrix, here.inverse_diagonal, here.ends, right_side, nullptr, solution);
  here.residual.resize(matrix.rows());
  here.coarse_residual.resize(here.restriction.rows());
  for_each_product(matrix, solution, [&](Index row, double sum) { here.residual[row] = right_side[row] - sum; });
  for_each_product(here.restriction, here.residual, [&](Index row, double sum) { here.coarse_residual[row] = sum; });
  cycle(level + 1, here.coarse_residual, here.coarse_correction);
  Vector& corrected = here.residual;
  for_each_product(here.prolongation, here.coarse_correction,
                   [&](Index row, double sum) { corrected[row] = solution[row] += sum; });
  sweep(matrix, here.inverse_diagonal, here.ends, right_side, &corrected, solution);
}

std::optional<Vector> Multigrid::solve(const Vector& right_side) const {
  // BiCGSTAB with the cycles on the left, which makes its residual a measure of the error, whatever the rows' scales.
  Vector product(right_side.size());
  const auto apply = [&](const Vector& x, Vector& result) {
    for_each_product(*finest_, x, [&](Index row, double sum) { product[row] = sum; });
    cycle(0, product, result);
  };
  Vector shadow;
  cycle(0, right_side, shadow);
  const double goal = accuracy * shadow.norm();
  Vector solution = Vector::Zero(shadow.size());
  Vector residual = shadow;
  Vector direction = shadow;
  Vector along;
  Vector smoothed;
  double rho = shadow.squaredNorm();
  for (int iteration = 0; iteration < max_iterations && goal > 0; ++iteration) {
    apply(direction, along);
    const double alpha = rho / shadow.dot(along);
    solution += alpha * direction;
    residual -= alpha * along;
    if (residual.norm() <= goal) return solution;
    apply(residual, smoothed);
    const double omega = smoothed.dot(residual) / smoothed.squaredNorm();
    solution += omega * residual;
    residual -= omega * smoothed;
    if (residual.norm() <= goal) return solution;
    const double previous = std::exchange(rho, shadow.dot(residual));
    direction = residual + rho / previous * alpha / omega * (direction - omega * along);
  }
  return goal == 0 ? std::optional(solution) : std::nullopt;
}

}  // namespace pdetrial::numerics
