#include "problems/analysis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

template <class Measure>
int highest(const Problem& problem, int unknown, const Measure& measure) {
  int order = 0;
  for (const Expr& equation : problem.equations) {
    for (const Expr& jet : jets_of(expand(equation))) {
      if (jet.index() == unknown) order = std::max(order, measure(jet));
    }
  }
  return order;
}

bool everywhere(const Problem& problem, const std::function<bool(const Expr&)>& holds) {
  return std::ranges::all_of(problem.equations, holds) &&
         std::ranges::all_of(problem.conditions, holds, &Condition::residual);
}

/// Rows on the unit box: each axis, along which an equation most often degenerates, mixtures of each pair of axes, and
/// some that mix them all.
Matrix test_directions(int dimension) {
  constexpr Index mixing_all = 64;
  const Matrix axes = Matrix::Identity(dimension, dimension);
  std::vector<Vector> directions;
  for (int one = 0; one < dimension; ++one) {
    directions.emplace_back(axes.col(one));
    for (int other = 0; other < one; ++other) {
      for (const double share : {-2.0, -1.0, -0.5, 0.5, 1.0, 2.0})
        directions.emplace_back(axes.col(one) + share * axes.col(other));
    }
  }
  Random random(0);
  for (Index i = 0; i < mixing_all && dimension > 2; ++i)
    directions.emplace_back(Vector::NullaryExpr(dimension, [&] { return random.uniform(-1, 1); }));
  return Matrix::NullaryExpr(std::ssize(directions), dimension,
                             [&](Index row, Index axis) { return directions[row][axis]; });
}

/// Whether the terms of highest order in space keep one sign in every direction, at every sample point.
bool is_elliptic_in_space(const Problem& problem, int order) {
  const Domain& domain = problem.domain;
  const Expr equation = expand(problem.equations[0]);
  const Matrix points = rule(Region(domain), {.points = 256, .per_axis = 4}).points;
  const Matrix directions = test_directions(domain.space_dimension());
  Matrix symbol = Matrix::Zero(points.rows(), directions.rows());
  for (const Expr& jet : jets_of(equation)) {
    if (jet.order() != order || count_along(jet.derivative(), domain.time_axis()) > 0) continue;
    const Expr coefficient = rewrite(partial(equation, jet), [](const Expr& e) {
      return e.op() == Op::jet ? std::optional<Expr>(e.order() == 0 ? 0.5 : 0) : std::nullopt;
    });
    Vector monomial = Vector::Ones(directions.rows());
    for (const int axis : jet.derivative())
      monomial.array() *= directions.col(axis).array() / domain.axes[axis].length();
    symbol += evaluate(coefficient, points) * monomial.transpose();
  }
  return (symbol.array() > 0).all() || (symbol.array() < 0).all();
}

}  // namespace

int count_along(const Derivative& derivative, int axis) {
  return static_cast<int>(std::ranges::count(derivative, axis));
}

int time_order(const Problem& problem, int unknown) {
  return highest(problem, unknown,
                 [&](const Expr& jet) { return count_along(jet.derivative(), problem.domain.time_axis()); });
}

int space_order(const Problem& problem, int unknown) {
  return highest(problem, unknown, [&](const Expr& jet) {
    return jet.order() - count_along(jet.derivative(), problem.domain.time_axis());
  });
}

int space_order(const Problem& problem) {
  int order = 0;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown)
    order = std::max(order, space_order(problem, unknown));
  return order;
}

bool is_linear(const Problem& problem) {
  return everywhere(problem, [](const Expr& residual) { return is_linear(residual); });
}

bool is_shift_invariant(const Problem& problem, int unknown) {
  return everywhere(problem, [&](const Expr& residual) { return !depends_on(expand(residual), Expr::jet(unknown)); });
}

std::optional<Assignment> as_assignment(const Expr& residual) {
  const std::vector<Expr> jets = jets_of(residual);
  if (jets.size() != 1 || !is_linear(residual)) return std::nullopt;
  return Assignment{.jet = jets[0], .value = -without_unknowns(residual) / partial(residual, jets[0])};
}

Expr leading_jet(const Expr& residual) { return std::ranges::max(jets_of(expand(residual)), {}, &Expr::order); }

std::vector<int> governing_equations(const Problem& problem) {
  const int count = problem.unknown_count();
  // A derivative in time outweighs any in space, and a second derivative outweighs two first ones.
  Eigen::MatrixXi weight = Eigen::MatrixXi::Zero(count, count);
  for (int equation = 0; equation < count; ++equation) {
    for (const Expr& jet : jets_of(expand(problem.equations[equation]))) {
      const int rank = 1 + jet.order() + 12 * count_along(jet.derivative(), problem.domain.time_axis());
      weight(jet.index(), equation) = std::max(weight(jet.index(), equation), rank * rank * rank);
    }
  }
  std::vector<int> pairing(count, -1);
  for (int paired = 0; paired < count; ++paired) {
    Index unknown = 0;
    Index equation = 0;
    weight.maxCoeff(&unknown, &equation);
    pairing[unknown] = static_cast<int>(equation);
    weight.row(unknown).setConstant(-1);
    weight.col(equation).setConstant(-1);
  }
  return pairing;
}

std::optional<Diffusion> as_diffusion(const Expr& equation, const Domain& domain) {
  const Expr strong = expand(equation);
  const Matrix points = rule(Region(domain), {.points = 1000}).points;
  Diffusion form{.conductivity = {}, .reaction = partial(strong, Expr::jet(0)), .source = without_unknowns(strong)};
  Expr rest = strong;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const Expr& conductivity = form.conductivity.emplace_back(partial(strong, Expr::jet(0, {axis, axis})));
    rest -= differentiate(conductivity * Expr::jet(0, {axis}), axis);
  }
  const auto is_left_over = [&](const Expr& jet) {
    if (jet.order() == 0) return false;
    const int axis = jet.derivative()[0];
    const double size =
        evaluate(form.conductivity[axis], points).norm() * std::pow(domain.axes[axis].length(), jet.order() - 2);
    return !(evaluate(partial(rest, jet), points).norm() <= 1e-10 * size);
  };
  return std::ranges::any_of(jets_of(rest), is_left_over) ? std::nullopt : std::optional(form);
}

Type type_of(const Problem& problem) {
  if (problem.unknown_count() > 1) return Type::system;
  const int in_space = space_order(problem);
  const int in_time = time_order(problem, 0);
  if (in_space == 1 && in_time <= 1) return Type::transport;
  if (in_space == 0 || in_space % 2 == 1 || in_time > 2 || !is_elliptic_in_space(problem, in_space)) return Type::other;
  return std::array{Type::elliptic, Type::parabolic, Type::wave}.at(in_time);
}

std::string name_of(Type type) {
  constexpr std::array names{"elliptic", "parabolic", "wave", "transport", "system", "unclassified"};
  return names.at(static_cast<std::size_t>(type));
}

std::string name_of(const Expr& jet, const Problem& problem) {
  std::string name = problem.unknowns[jet.index()] + (jet.order() > 0 ? "_" : "");
  for (const int axis : jet.derivative()) name += problem.domain.axes[axis].name;
  return name;
}

}  // namespace pdetrial::problems
