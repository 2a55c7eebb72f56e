#include "solvers/spectral/lines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::spectral {
namespace {

using numerics::Stencil;
using std::numbers::pi;

/// One polynomial, or trigonometric polynomial, through all the nodes, in barycentric form.
class GlobalLine final : public numerics::Line {
 public:
  GlobalLine(std::vector<double> positions, bool periodic, Stencils stencils = Stencils::whole)
      : Line(std::move(positions), periodic), stencils_(stencils) {
    Matrix first = Matrix::NullaryExpr(nodes(), nodes(), [&](Index i, Index j) {
      return i == j ? 0 : weight(j) / weight(i) / distance(this->positions()[i], j);
    });
    first.diagonal() = -first.rowwise().sum();
    derivatives_[0] = Matrix::Identity(nodes(), nodes());
    for (int order = 1; order <= max_order; ++order) derivatives_[order] = first * derivatives_[order - 1];
  }

  [[nodiscard]] solvers::Json save() const override { return {{"positions", positions()}, {"periodic", periodic()}}; }

  [[nodiscard]] Stencil stencil(int place, int order, int /*accuracy*/, problems::Trace /*trace*/) const override {
    if (order == 0) return {.first = place / 2, .weights = {1}};
    if (stencils_ == Stencils::local) return local_stencil(place / 2, order);
    const auto row = derivatives_.at(order).row(place / 2);
    return {.first = 0, .weights = {row.begin(), row.end()}};
  }

  [[nodiscard]] const Matrix* dense_derivative(int order) const override {
    return stencils_ == Stencils::local ? &derivatives_.at(order) : nullptr;
  }

  void interpolate(double at, int order, Stencil& result) const override {
    Eigen::RowVectorXd values =
        Eigen::RowVectorXd::NullaryExpr(nodes(), [&](Index j) { return weight(j) / distance(at, j); });
    if (values.allFinite()) {
      values /= values.sum();
    } else {
      values = values.array().isInf().cast<double>();  // at a node
    }
    if (order > 0) values *= derivatives_.at(order);
    result.first = 0;
    result.weights.assign(values.begin(), values.end());
  }

 private:
  [[nodiscard]] Stencil local_stencil(int node, int order) const {
    const int width = (order + 1) / 2 * 2 + 1;
    const int first = periodic() ? node - width / 2 : std::clamp(node - width / 2, 0, nodes() - width);
    std::vector<double> places(width);
    for (int k = 0; k < width; ++k) places[k] = position(2 * (first + k));
    Stencil stencil{.first = first, .weights = std::vector<double>(width)};
    numerics::lagrange_weights(places, positions()[node], order, stencil.weights);
    return stencil;
  }

  [[nodiscard]] double weight(Index node) const {
    return (node % 2 == 0 ? 1 : -1) * (!periodic() && (node == 0 || node == cells()) ? 0.5 : 1);
  }

  [[nodiscard]] double distance(double at, Index node) const {
    const double radius = (positions().back() - positions().front()) / pi;
    return periodic() ? radius * std::sin((at - positions()[node]) / radius) : at - positions()[node];
  }

  Stencils stencils_;
  std::array<Matrix, max_order + 1> derivatives_;
};

constexpr int local_width = 16;

class OversampledLine final : public numerics::Line {
 public:
  explicit OversampledLine(std::vector<double> positions) : Line(std::move(positions), true) {}

  [[nodiscard]] solvers::Json save() const override { return {{"positions", positions()}, {"oversampled", true}}; }

  [[nodiscard]] Stencil stencil(int place, int order, int /*accuracy*/, problems::Trace /*trace*/) const override {
    Stencil result;
    interpolate(position(place), order, result);
    return result;
  }

  void interpolate(double at, int order, Stencil& result) const override {
    static constexpr std::array<double, local_width> offsets{-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8};
    const double spacing = (positions().back() - positions().front()) / cells();
    const double place = (at - positions().front()) / spacing;
    result.first = static_cast<int>(std::floor(place) + offsets[0]);
    result.weights.resize(local_width);
    numerics::lagrange_weights(offsets, place - std::floor(place), order, result.weights);
    const double per_length = std::pow(spacing, -order);
    for (double& weight : result.weights) weight *= per_length;
  }
};

}  // namespace

SharedLine global_line(const problems::Axis& axis, int count, Stencils stencils) {
  // With an odd number of nodes, a periodic interpolant has no unmatched highest wave.
  const int cells = axis.periodic ? (count - 1) / 2 * 2 + 1 : count - 1;
  std::vector<double> positions;
  for (int i = 0; i <= cells; ++i) {
    const double share = static_cast<double>(i) / cells;
    positions.push_back(
        std::lerp(axis.lower, axis.upper, axis.periodic ? share : std::pow(std::sin(pi * share / 2), 2)));
  }
  return std::make_shared<GlobalLine>(std::move(positions), axis.periodic, stencils);
}

SharedLine oversampled_line(const problems::Axis& axis, int count) {
  const Vector positions = Vector::LinSpaced(count + 1, axis.lower, axis.upper);
  return std::make_shared<OversampledLine>(std::vector(positions.begin(), positions.end()));
}

double interpolation_loss(double angle) {
  return angle >= pi ? 1 : std::pow(std::sin(angle / 2), local_width) * std::max(0.2, angle - 2);
}

SharedLine load_line(const solvers::Json& saved) {
  if (saved.contains("oversampled")) return std::make_shared<OversampledLine>(saved.at("positions"));
  return std::make_shared<GlobalLine>(saved.at("positions"), saved.at("periodic"));
}

}  // namespace pdetrial::spectral
