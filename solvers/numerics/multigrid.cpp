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

/// A Cartesian grid over some nodes.
class Overlay {
 public:
  Overlay(const SparseMatrix& matrix, const NodeLayout& layout)
      : at_(layout.positions),
        lower_(at_.colwise().minCoeff()),
        extent_(at_.colwise().maxCoeff().transpose().array() - lower_),
        cells_(coarse_cells(matrix, layout, extent_)) {}

  using Corners = std::array<std::pair<int, double>, 8>;

  [[nodiscard]] int size() const { return static_cast<int>((cells_ + 1).prod()); }

  /// The grid nodes around a node, rising, with their multilinear weights.
  [[nodiscard]] Corners corners(Index row) const {
    Corners result{{{0, 1.0}}};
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
  Eigen::ArrayXd lower_;
  Eigen::ArrayXd extent_;
  Eigen::ArrayXd cells_;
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
  coarse = {
      Matrix(std::ranges::count_if(nearest, [](const auto& vote) { return vote.first > 0; }), layout.positions.cols()),
      {}};
  for (int node = 0; node < grid.size(); ++node) {
    if (nearest[node].first == 0) continue;
    number[node] = static_cast<int>(coarse.holds_condition.size());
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

/// Replaces a residual by the correction of one Gauss-Seidel sweep. Each thread sweeps its own rows.
void sweep(const SparseMatrix& matrix, const Vector& inverse_diagonal, bool forward, Vector& values) {
#pragma omp parallel if (matrix.rows() > 10'000)
  {
    const Index first = matrix.rows() * omp_get_thread_num() / omp_get_num_threads();
    const Index end = matrix.rows() * (omp_get_thread_num() + 1) / omp_get_num_threads();
    const auto relax = [&]<class Walk>(Index row, Walk entry, const auto& is_done, const auto& advance) {
      double sum = values[row];
      for (; entry.col() != row; advance(entry)) sum -= is_done(entry.col()) ? entry.value() * values[entry.col()] : 0;
      values[row] = sum * inverse_diagonal[row];
    };
    for (Index row = first; forward && row < end; ++row)
      relax(row, Entry(matrix, row), [&](Index column) { return column >= first; }, [](auto& entry) { ++entry; });
    for (Index row = end - 1; !forward && row >= first; --row) {
      relax(
          row, SparseMatrix::ReverseInnerIterator(matrix, row), [&](Index column) { return column < end; },
          [](auto& entry) { --entry; });
    }
  }
}

}  // namespace

bool Multigrid::build(const SparseMatrix& matrix, const NodeLayout& layout) {
  finest_ = &matrix;
  levels_.clear();
  levels_.emplace_back();
  NodeLayout coarse;
  for (const NodeLayout* fine = &layout; matrix_of(levels_.size() - 1).rows() > most_direct_unknowns; fine = &coarse) {
    const SparseMatrix& current = matrix_of(levels_.size() - 1);
    Level& level = levels_.back();
    level.inverse_diagonal = current.diagonal().cwiseInverse();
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
  return coarsest_.emplace().factorise(matrix_of(levels_.size() - 1));
}

void Multigrid::cycle(std::size_t level, const Vector& right_side, Vector& solution) const {
  if (level + 1 == levels_.size()) {
    solution = coarsest_->solve(right_side);  // NOLINT(bugprone-unchecked-optional-access): built before any solve
    return;
  }
  const Level& here = levels_[level];
  const SparseMatrix& matrix = matrix_of(level);
  const auto find_residual = [&] {
    for_each_product(matrix, solution, [&](Index row, double sum) { here.residual[row] = right_side[row] - sum; });
  };
  solution = right_side;
  sweep(matrix, here.inverse_diagonal, true, solution);
  here.residual.resize(matrix.rows());
  here.coarse_residual.resize(here.restriction.rows());
  find_residual();
  for_each_product(here.restriction, here.residual, [&](Index row, double sum) { here.coarse_residual[row] = sum; });
  cycle(level + 1, here.coarse_residual, here.coarse_correction);
  for_each_product(here.prolongation, here.coarse_correction, [&](Index row, double sum) { solution[row] += sum; });
  find_residual();
  sweep(matrix, here.inverse_diagonal, false, here.residual);
  solution += here.residual;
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
