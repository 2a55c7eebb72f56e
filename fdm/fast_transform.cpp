#include "fdm/fast_transform.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/fft_plan.hpp"
#include "solvers/numerics/nodal_solution.hpp"

namespace pdetrial::fdm {
namespace {

using numerics::Grid;
using problems::Expr;
using solvers::Problem;

/// The stencil along one axis. Missing axes have one node and no weight.
struct Direction {
  int first = 0;
  int count = 1;
  int stride = 0;
  bool periodic = true;
  double weight = 0;

  /// Of the stencil, for the transform's coefficient k.
  [[nodiscard]] double eigenvalue(int k) const {
    return -4 * weight *
           std::pow(
               std::sin(std::numbers::pi * (periodic ? static_cast<double>(k) / count : (k + 1.0) / (2 * (count + 1)))),
               2);
  }
};

using Directions = std::array<Direction, 3>;

std::optional<Directions> directions_of(const Problem& problem, const Grid& grid) {
  const Expr& equation = problem.equations[0];
  const auto gives_value = [](const problems::Condition& condition) {
    return order_of(condition.residual) == 0 && as_assignment(condition.residual);
  };
  if (problem.domain.has_time() || problem.unknown_count() > 1 || !problem.constraints.empty() ||
      equation.has(problems::Op::diff) || equation.may_jump() ||
      !std::ranges::all_of(problem.conditions, gives_value)) {
    return std::nullopt;
  }
  for (const Expr& jet : jets_of(equation)) {
    const bool pure = jet.order() == 0 || (jet.order() == 2 && jet.derivative()[0] == jet.derivative()[1]);
    if (!pure || !partial(equation, jet).is_constant()) return std::nullopt;
  }
  Directions directions;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const numerics::Line& line = grid.line(axis);
    const double spacing = problem.domain.axes[axis].length() / line.cells();
    directions[axis] = {line.periodic() ? 0 : 1, line.cells() - (line.periodic() ? 0 : 1), grid.stride(axis),
                        line.periodic(), partial(equation, Expr::jet(0, {axis, axis})).value() / (spacing * spacing)};
    for (const bool upper : {false, true}) {
      if (!line.periodic() && problem.conditions_on(problem.domain.side_at(axis, upper)).size() != 1)
        return std::nullopt;
    }
  }
  return directions;
}

/// Calls `use(node, place among the inner nodes, indices among them)` for each inner node.
template <class Use>
void for_each_inner(const Directions& along, const Use& use) {
#pragma omp parallel for collapse(2) schedule(static) if (along[0].count * along[1].count * along[2].count > 10'000)
  for (int k = 0; k < along[2].count; ++k) {
    for (int j = 0; j < along[1].count; ++j) {
      const int start =
          along[0].first + (j + along[1].first) * along[1].stride + (k + along[2].first) * along[2].stride;
      for (int i = 0; i < along[0].count; ++i)
        use(start + i, i + along[0].count * (j + along[1].count * k), std::array{i, j, k});
    }
  }
}

/// Returns its plan, which makes the next quicker to plan for as long as it is kept.
numerics::FftPlan transform(const Directions& along, int dimension, bool forward, Vector& values) {
  std::vector<int> sizes;
  std::vector<fftw_r2r_kind> kinds;
  for (int axis = dimension - 1; axis >= 0; --axis) {
    sizes.push_back(along[axis].count);
    kinds.push_back(!along[axis].periodic ? FFTW_RODFT00 : forward ? FFTW_R2HC : FFTW_HC2R);
  }
  numerics::FftPlan plan = numerics::plan_fft(values.size(), [&] {
    return fftw_plan_r2r(dimension, sizes.data(), values.data(), values.data(), kinds.data(), FFTW_ESTIMATE);
  });
  fftw_execute(plan.get());
  return plan;
}

/// The given values, and zero inside. As in the general path, the earlier side keeps a corner.
Vector boundary_values(const Problem& problem, const Grid& grid) {
  Vector values = Vector::Zero(grid.size());
  for (auto condition = problem.conditions.rbegin(); condition != problem.conditions.rend(); ++condition) {
    const problems::Plane& plane = *problem.domain.sides[condition->side].plane();
    const int stride = grid.stride(plane.axis);
    std::vector<int> nodes;
    for (int start = plane.upper ? stride * grid.line(plane.axis).cells() : 0; start < grid.size();
         start += grid.stride(plane.axis + 1)) {
      for (int i = 0; i < stride; ++i) nodes.push_back(start + i);
    }
    values(nodes) = evaluate(-without_unknowns(condition->residual) / partial(condition->residual, Expr::jet(0)),
                             grid.nodes(0)(nodes, Eigen::placeholders::all));
  }
  return values;
}

}  // namespace

std::optional<solvers::Outcome> solve_by_transforms(const Problem& problem, const std::shared_ptr<const Grid>& grid,
                                                    const numerics::ThinLoads& loads, solvers::Monitor& monitor) {
  const std::optional<Directions> found = directions_of(problem, *grid);
  if (!found || loads.spacing().grading() || !loads.split(problem.equations[0], problems::Region::inside).load.is(0))
    return std::nullopt;
  const Directions& along = *found;
  const double reaction = partial(problem.equations[0], Expr::jet(0)).value();
  const Vector source = evaluate(without_unknowns(problem.equations[0]), grid->nodes(0));
  Vector values = boundary_values(problem, *grid);
  Vector inner(Index{along[0].count} * along[1].count * along[2].count);
  const auto find_residuals = [&] {
    for_each_inner(along, [&](int node, int place, const std::array<int, 3>& index) {
      double sum = source[node] + reaction * values[node];
      for (int axis = 0; axis < grid->dimension(); ++axis) {
        const auto& [first, count, stride, periodic, weight] = along[axis];
        const int before = periodic && index[axis] == 0 ? count - 1 : -1;
        const int after = periodic && index[axis] == count - 1 ? 1 - count : 1;
        sum += weight * (values[node + before * stride] - 2 * values[node] + values[node + after * stride]);
      }
      inner[place] = sum;
    });
  };
  find_residuals();
  monitor.end_setup();

  std::array<Vector, 3> eigenvalues;
  double length = 1;
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    eigenvalues[axis] =
        Vector::NullaryExpr(along[axis].count, [&](Index k) { return along[axis].eigenvalue(static_cast<int>(k)); });
    length *= along[axis].periodic ? along[axis].count : 2 * (along[axis].count + 1);
    largest += 4 * std::abs(along[axis].weight);
  }
  const numerics::FftPlan forward = transform(along, grid->dimension(), true, inner);
  for_each_inner(along, [&](int /*node*/, int place, const std::array<int, 3>& k) {
    const double eigenvalue = reaction + eigenvalues[0][k[0]] + eigenvalues[1][k[1]] + eigenvalues[2][k[2]];
    inner[place] /= std::abs(eigenvalue) > 1e-13 * largest ? -eigenvalue * length : NAN;
  });
  transform(along, grid->dimension(), false, inner);
  for_each_inner(along, [&](int node, int place, const std::array<int, 3>& /*index*/) { values[node] = inner[place]; });
  if (!values.allFinite()) return std::nullopt;

  solvers::Outcome outcome{
      .solution = std::make_shared<numerics::NodalSolution>(grid, numerics::Levels{.times = {}, .values = values}),
      .steps = 1,
      .unknowns = grid->size(),
      .points = {.interior = inner.size(), .boundary = grid->size() - inner.size()},
      .residual_evaluations = grid->size(),
      .rounding = 1e-15,
      .expected_order = 2};
  monitor.off_clock([&] {
    find_residuals();
    outcome.loss = inner.squaredNorm() / grid->size();
  });
  return outcome;
}

}  // namespace pdetrial::fdm
