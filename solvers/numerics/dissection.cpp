#include "solvers/numerics/dissection.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace pdetrial::numerics {
namespace {

constexpr std::size_t largest_leaf = 24;

/// Along each axis, the rank of its coordinate among the distinct ones, and the highest rank of a neighbour.
struct Node {
  int row = 0;
  std::array<int, 3> rank{};
  std::array<int, 3> reach{};
};

/// The nodes up to a rank that reach beyond it separate the others up to it from those beyond.
struct Cut {
  int axis = 0;
  int rank = 0;
  double cost = HUGE_VAL;
};

void rank_along(int axis, const Matrix& positions, std::vector<Node>& nodes) {
  std::vector<std::pair<double, int>> sorted;
  sorted.reserve(nodes.size());
  for (const Node& node : nodes) sorted.emplace_back(positions(node.row, axis), node.row);
  std::ranges::sort(sorted);
  const double rounding = 1e-13 * std::max(std::abs(sorted.front().first), std::abs(sorted.back().first));
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const int step = sorted[i].first - sorted[i - 1].first > rounding ? 1 : 0;
    nodes[sorted[i].second].rank[axis] = nodes[sorted[i - 1].second].rank[axis] + step;
  }
}

/// The one with the fewest separating nodes for the product of its two parts' sizes.
Cut best_cut_along(int axis, std::span<const Node> nodes) {
  const auto [lowest, highest] = std::ranges::minmax(nodes, {}, [&](const Node& node) { return node.rank[axis]; });
  const int first = lowest.rank[axis];
  const int last = highest.rank[axis];
  std::vector<int> at_rank(last - first + 1);
  std::vector<int> reaching_to(at_rank.size());
  for (const Node& node : nodes) {
    ++at_rank[node.rank[axis] - first];
    ++reaching_to[std::min(node.reach[axis], last) - first];
  }
  Cut best;
  for (int rank = first, up_to = 0, before = 0; rank < last; ++rank) {
    up_to += at_rank[rank - first];
    before += reaching_to[rank - first];
    const double cost = (1.0 + up_to - before) / before / static_cast<double>(std::ssize(nodes) - up_to);
    if (cost < best.cost) best = {axis, rank, cost};
  }
  return best;
}

void dissect(std::span<Node> nodes, int dimension) {
  Cut cut;
  for (int axis = 0; axis < dimension && nodes.size() > largest_leaf; ++axis)
    cut = std::ranges::min(cut, best_cut_along(axis, nodes), {}, &Cut::cost);
  if (cut.cost == HUGE_VAL) return;
  const auto before_end =
      std::partition(nodes.begin(), nodes.end(), [&](const Node& node) { return node.reach[cut.axis] <= cut.rank; });
  const auto beyond_end =
      std::partition(before_end, nodes.end(), [&](const Node& node) { return node.rank[cut.axis] > cut.rank; });
  dissect({nodes.begin(), before_end}, dimension);
  dissect({before_end, beyond_end}, dimension);
}

}  // namespace

std::vector<int> dissection_order(std::span<const int> starts, std::span<const int> columns, const Matrix& positions) {
  const auto count = static_cast<int>(positions.rows());
  const auto dimension = static_cast<int>(positions.cols());
  std::vector<Node> nodes(count);
  for (int row = 0; row < count; ++row) nodes[row].row = row;
#pragma omp parallel for
  for (int axis = 0; axis < dimension; ++axis) rank_along(axis, positions, nodes);
  for (Node& node : nodes) node.reach = node.rank;
  for (Node& node : nodes) {
    for (const int column : columns.subspan(starts[node.row], starts[node.row + 1] - starts[node.row])) {
      for (int axis = 0; axis < dimension && column < count; ++axis) {
        node.reach[axis] = std::max(node.reach[axis], nodes[column].rank[axis]);
        nodes[column].reach[axis] = std::max(nodes[column].reach[axis], node.rank[axis]);
      }
    }
  }
  dissect(nodes, dimension);

  std::vector<int> order(starts.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::transform(nodes, order.begin(), &Node::row);
  return order;
}

}  // namespace pdetrial::numerics
