#include "problems/features/adaptive_integral.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/random.hpp"

namespace pdetrial::problems {
namespace {

using std::numbers::pi;

/// Clenshaw and Curtis's rule on an odd number of points, with its ends moved in by a hair, away from any joint.
Rule nearly_closed(int count) {
  constexpr double hair = 1e-9;
  const int cells = count - 1;
  Rule rule{Matrix(count, 1), Vector(count)};
  for (int i = 0; i < count; ++i) {
    double sum = 1;
    for (int k = 1; 2 * k <= cells; ++k)
      sum -= (2 * k == cells ? 1 : 2) * std::cos(2 * pi * k * i / cells) / (4 * k * k - 1);
    rule.points(i) = std::clamp((1 - std::cos(pi * i / cells)) / 2, hair, 1 - hair);
    rule.weights[i] = (i == 0 || i == cells ? 0.5 : 1) * sum / cells;
  }
  return rule;
}

/// The weights of the highest divided difference, which takes any polynomial of lower degree to zero.
Vector highest_difference(const Matrix& nodes) {
  Vector weights = Vector::Ones(nodes.rows());
  for (Index i = 0; i < nodes.rows(); ++i) {
    for (Index j = 0; j < nodes.rows(); ++j) weights[i] /= i == j ? 1 : nodes(i) - nodes(j);
  }
  return weights.normalized();
}

/// By axis and function, the size of that difference over all lines of a product rule's values.
Matrix roughness_of(const Eigen::Ref<const Matrix>& values, const Box& box, const Vector& difference) {
  const Index count = difference.size();
  Matrix roughness = Matrix::Zero(box.dimension(), values.cols());
  Index stride = 1;
  for (int axis = 0; axis < box.dimension(); ++axis) {
    if (box.is_flat(axis)) continue;
    for (Index column = 0; column < values.cols(); ++column) {
      for (Index line = 0; line < values.rows() / count; ++line) {
        const Index first = line / stride * stride * count + line % stride;
        roughness(axis, column) += std::abs(difference.dot(values.col(column)(Eigen::seqN(first, count, stride))));
      }
    }
    stride *= count;
  }
  return roughness;
}

}  // namespace

AdaptiveIntegral::RulePair AdaptiveIntegral::gauss_pair(int axes) {
  constexpr std::array<std::array<int, 2>, 4> counts{{{10, 16}, {6, 10}, {4, 6}, {2, 4}}};
  const auto [fewer, more] = counts.at(std::max(1, axes) - 1);
  return {gauss(fewer), gauss(more)};
}

AdaptiveIntegral::RulePair AdaptiveIntegral::closed_pair(int axes) {
  constexpr std::array counts{13, 9, 5, 5};
  const int count = counts.at(std::max(1, axes) - 1);
  return {gauss(count / 2 + 1), nearly_closed(count)};
}

AdaptiveIntegral::AdaptiveIntegral(const CellRules& rules, const std::vector<Box>& cells, RulePair pair,
                                   Integrand integrand)
    : rules_(rules), pair_(std::move(pair)), integrand_(std::move(integrand)) {
  cells_ = measure(cells);
}

std::vector<AdaptiveIntegral::Cell> AdaptiveIntegral::measure(const std::vector<Box>& boxes) {
  std::vector<Rule> rules(2 * boxes.size());
#pragma omp parallel for schedule(dynamic) if (!rules_.features().extended.empty())
  for (std::size_t i = 0; i < rules.size(); ++i) rules[i] = rules_.rule(boxes[i / 2], pair_[i % 2]);
  const Matrix values = integrand_(joined(rules).points);
  evaluations_ += values.rows();

  const Vector difference = highest_difference(pair_[1].points);
  std::vector<Cell> cells;
  Index first = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Vector& few = rules[2 * i].weights;
    const Vector& many = rules[2 * i + 1].weights;
    const auto at_many = values.middleRows(first + few.size(), many.size());
    const Vector coarse = values.middleRows(first, few.size()).transpose() * few;
    const Vector fine = at_many.transpose() * many;
    first += few.size() + many.size();
    cells.push_back({.box = boxes[i],
                     .value = fine,
                     .difference = fine - coarse,
                     .doubt = (fine - coarse).cwiseAbs(),
                     .roughness = rules_.is_plain(boxes[i]) ? roughness_of(at_many, boxes[i], difference) : Matrix()});
  }
  return cells;
}

Vector AdaptiveIntegral::value() const {
  Vector sum = Vector::Zero(cells_[0].value.size());
  for (const Cell& cell : cells_) sum += cell.value;
  return sum;
}

Vector AdaptiveIntegral::uncertainty() const {
  Vector shared = Vector::Zero(cells_[0].value.size());
  Matrix doubts(shared.size(), std::ssize(cells_));
  for (Index i = 0; const Cell& cell : cells_) {
    shared += cell.difference;
    doubts.col(i++) = cell.doubt;
  }
  return shared.cwiseAbs() + 2 * doubts.rowwise().blueNorm();
}

AdaptiveIntegral::Estimate AdaptiveIntegral::scattered(double share) const {
  constexpr int fewest_passes = 8;
  constexpr int most_passes = 2000;
  // The corners of a box half as wide as the cell, and anywhere in it, each stand for an equal part of the cell.
  const Rule both_ends{Eigen::Vector2d(0, 1), Vector::Ones(2)};
  Random random(0);
  std::vector<Box> boxes;
  Vector others = Vector::Zero(cells_[0].value.size());
  for (const Cell& cell : cells_) {
    if (rules_.is_plain(cell.box)) {
      boxes.push_back(cell.box);
    } else {
      others += cell.value;
    }
  }
  if (boxes.empty()) return {others, Vector::Zero(others.size())};

  // By function and box, over the passes.
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(others.size(), std::ssize(boxes));
  Eigen::ArrayXXd squares = sums;
  const Eigen::ArrayXd unit = value().array().abs().max(1e-300);
  for (int pass = 1;; ++pass) {
    std::vector<Rule> rules;
    for (const Box& box : boxes) {
      const ByAxis shift = box.widths().unaryExpr([&](double width) { return random.uniform(0, width / 2); });
      rules.push_back(rules_.rule({box.lower + shift, box.lower + shift + box.widths() / 2}, both_ends));
    }
    const Matrix values = integrand_(joined(rules).points);
    for (Index box = 0, first = 0; const Rule& rule : rules) {
      const Vector integral = values.middleRows(first, rule.weights.size()).transpose() * rule.weights;
      sums.col(box) += integral.array() / unit;
      squares.col(box++) += (integral.array() / unit).square();
      first += rule.weights.size();
    }
    if (pass < fewest_passes) continue;
    const Eigen::ArrayXd mean = others.array() / unit + sums.rowwise().sum() / pass;
    const Eigen::ArrayXd error = ((squares - sums.square() / pass).max(0).rowwise().sum() / (pass * (pass - 1))).sqrt();
    const bool is_costly = values.rows() * pass > std::max<Index>(evaluations_, 200'000);
    if ((error <= share * mean).all() || is_costly || pass == most_passes) return {mean * unit, error * unit};
  }
}

std::vector<Box> AdaptiveIntegral::cells() const {
  std::vector<Box> boxes;
  for (const Cell& cell : cells_) boxes.push_back(cell.box);
  return boxes;
}

int AdaptiveIntegral::axis_to_cut(const Cell& cell, const Vector& importance) const {
  constexpr double least_share = 1e-11;
  const ByAxis shares = cell.box.shares_of(rules_.region().box());
  ByAxis urgency = shares;
  if (cell.roughness.size() > 0 && (cell.roughness * importance).maxCoeff() > 0) urgency = cell.roughness * importance;
  int axis = 0;
  urgency.maxCoeff(&axis);
  return shares[axis] > least_share ? axis : -1;
}

bool AdaptiveIntegral::refine(const Vector& importance) {
  constexpr double share_to_cut = 0.6;
  std::vector<std::pair<double, std::size_t>> by_doubt;
  double total = 0;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const double doubt = cells_[i].doubt.dot(importance);
    if (!(doubt > 0) || axis_to_cut(cells_[i], importance) < 0) continue;
    by_doubt.emplace_back(doubt, i);
    total += doubt;
  }
  std::ranges::sort(by_doubt, std::greater());
  std::vector<Box> halves;
  for (double taken = 0; const auto& [doubt, i] : by_doubt) {
    if (taken > share_to_cut * total) break;
    taken += doubt;
    const int axis = axis_to_cut(cells_[i], importance);
    std::ranges::copy(cells_[i].box.cut(axis, cells_[i].box.off_centre(axis)), std::back_inserter(halves));
  }
  if (halves.empty()) return false;

  std::vector<Cell> parts = measure(halves);
  for (std::size_t k = 0; 2 * k < parts.size(); ++k) {
    Cell& whole = cells_[by_doubt[k].second];
    // What the whole cell's points met and its halves' points miss is still there.
    const Vector lost = (whole.value - parts[2 * k].value - parts[2 * k + 1].value).cwiseAbs() / 3;
    for (const std::size_t part : {2 * k, 2 * k + 1}) parts[part].doubt = parts[part].doubt.cwiseMax(lost);
    whole = std::move(parts[2 * k]);
    cells_.push_back(std::move(parts[2 * k + 1]));
  }
  return true;
}

}  // namespace pdetrial::problems
