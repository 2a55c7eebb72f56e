#include "solvers/numerics/grid.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "problems/analysis.hpp"
#include "problems/geometry/region.hpp"
#include "solvers/numerics/dense.hpp"

namespace pdetrial::numerics {

double Line::position(int place) const {
  if (place % 2 != 0) return (position(place - 1) + position(place + 1)) / 2;
  const int node = place / 2;
  if (node >= 0 && node <= cells()) return positions_[node];
  const int turns = (node - wrapped(node)) / cells();
  return positions_[wrapped(node)] + turns * (positions_.back() - positions_.front());
}

Grid::Grid(Lines lines, int unknowns, int max_order)
    : lines_(std::move(lines)), unknowns_(unknowns), max_order_(max_order) {
  for (const auto& line : lines_) strides_.push_back(strides_.back() * line->nodes());
  nodes_.resize(strides_.back(), dimension());
  for (int axis = 0; axis < dimension(); ++axis) {
    for (int node = 0; node < nodes_.rows(); ++node)
      nodes_(node, axis) = line(axis).positions()[index_along(node, axis)];
  }
}

void Grid::weights_at(const Vector& point, int unknown, const std::vector<Derivative>& derivatives,
                      LocalWeights& result) const {
  thread_local std::array<std::array<Stencil, 5>, 3> storage;
  auto& by_axis_and_order = storage;
  result.dofs.assign(1, first_dof(unknown));
  for (int axis = 0; axis < dimension(); ++axis) {
    int highest = 0;
    for (const Derivative& derivative : derivatives)
      highest = std::max(highest, problems::count_along(derivative, axis));
    for (int order = 0; order <= highest; ++order)
      line(axis).interpolate(point[axis], order, by_axis_and_order[axis].at(order));
    const Stencil& stencil = by_axis_and_order[axis][0];
    const Index before = std::ssize(result.dofs);
    result.dofs.resize(before * stencil.weights.size());
    for (int k = static_cast<int>(stencil.weights.size()) - 1; k >= 0; --k) {
      const int step = stride(axis) * line(axis).wrapped(stencil.first + k);
      for (Index i = 0; i < before; ++i) result.dofs[k * before + i] = result.dofs[i] + step;
    }
  }
  result.weights.resize(std::ssize(result.dofs), std::ssize(derivatives));
  for (Index j = 0; j < result.weights.cols(); ++j) {
    double* weights = result.weights.col(j).data();
    weights[0] = 1;
    Index before = 1;
    for (int axis = 0; axis < dimension(); ++axis) {
      const std::vector<double>& along = by_axis_and_order[axis][problems::count_along(derivatives[j], axis)].weights;
      for (Index k = std::ssize(along) - 1; k >= 0; --k) {
        for (Index i = 0; i < before; ++i) weights[k * before + i] = along[k] * weights[i];
      }
      before *= std::ssize(along);
    }
  }
}

std::optional<Vector> Grid::values_at_once(const Matrix& points, const Eigen::Ref<const Vector>& dofs, int unknown,
                                           const Derivative& derivative) const {
  constexpr Index chunk = 64;
  if (dimension() < 2) return std::nullopt;
  for (const auto& line : lines_) {
    Stencil stencil;
    line->interpolate(line->positions()[0], 0, stencil);
    if (stencil.first != 0 || std::ssize(stencil.weights) != line->nodes()) return std::nullopt;
  }
  const int last = dimension() - 1;
  const auto values = Matrix::Map(dofs.data() + first_dof(unknown), stride(last), line(last).nodes());
  Vector result(points.rows());
#pragma omp parallel for schedule(static) if (points.rows() > 4 * chunk)
  for (Index first = 0; first < points.rows(); first += chunk) {
    const Index count = std::min(chunk, points.rows() - first);
    Stencil stencil;
    const auto weights = [&](Index point, int axis) {
      line(axis).interpolate(points(first + point, axis), problems::count_along(derivative, axis), stencil);
      return Vector::Map(stencil.weights.data(), line(axis).nodes());
    };
    Matrix along_last(count, values.cols());
    for (Index point = 0; point < count; ++point) along_last.row(point) = weights(point, last);
    Matrix slices = Matrix::Zero(values.rows(), count);
    add_times_transposed(values, along_last, slices);
    for (Index point = 0; point < count; ++point) {
      Vector slice = slices.col(point);
      if (last == 2) slice = Vector(slice.reshaped(stride(1), line(1).nodes()) * weights(point, 1));
      result[first + point] = slice.dot(weights(point, 0));
    }
  }
  return result;
}

problems::Rule Grid::rule_along(int axis) const {
  const problems::Rule unit = problems::gauss(dimension() == 1 ? 4 : 2);
  const std::vector<double>& positions = line(axis).positions();
  std::vector<problems::Rule> cells;
  for (int cell = 0; cell < line(axis).cells(); ++cell)
    cells.push_back(stretched(unit, positions[cell], positions[cell + 1]));
  return joined(cells);
}

problems::Rule Grid::rule() const {
  std::vector<problems::Rule> factors;
  for (int axis = 0; axis < dimension(); ++axis) factors.push_back(rule_along(axis));
  return product(factors);
}

solvers::Json Grid::save() const {
  solvers::Json saved{{"unknowns", unknowns_}, {"max_order", max_order_}};
  for (const auto& line : lines_) saved["lines"].push_back(line->save());
  return saved;
}

std::shared_ptr<Grid> Grid::load(const solvers::Json& saved,
                                 const std::function<Lines::value_type(const solvers::Json&)>& load_line) {
  Lines lines;
  for (const solvers::Json& line : saved.at("lines")) lines.push_back(load_line(line));
  return std::make_shared<Grid>(std::move(lines), saved.at("unknowns"), saved.at("max_order"));
}

}  // namespace pdetrial::numerics
