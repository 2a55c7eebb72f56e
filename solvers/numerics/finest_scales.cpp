#include "solvers/numerics/finest_scales.hpp"

#include <algorithm>
#include <numbers>

#include "problems/analysis.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/loads.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Box;
using problems::ByAxis;
using problems::Derivative;
using problems::Domain;
using problems::Expr;
using problems::Problem;
using problems::Region;
using std::numbers::pi;

/// The points that two sides in space share.
Matrix meeting_of(const Domain& domain, int one, int other) {
  const std::optional<Box> in_space = domain.shape->meeting_of(one, other);
  if (!in_space) return {};
  Box box = domain.bounds();
  box.lower.head(domain.space_dimension()) = in_space->lower;
  box.upper.head(domain.space_dimension()) = in_space->upper;
  return stretched(problems::gauss(4), box).points;
}

/// The length along an axis over which a solution may change wholly.
double shortest_length(const problems::Features& features, int axis, const problems::Axis& range) {
  double shortest = std::min(features.thinnest_cell(axis), range.length() / 32);
  const std::vector<double> jumps = features.joints_across(axis, true);
  for (std::size_t i = 1; i < jumps.size(); ++i) shortest = std::min(shortest, (jumps[i] - jumps[i - 1]) / 16);
  return shortest;
}

}  // namespace

ByAxis own_wavelengths(const Problem& problem) {
  const Domain& domain = problem.domain;
  ByAxis lengths = ByAxis::Constant(domain.space_dimension(), HUGE_VAL);
  if (domain.has_time()) return lengths;
  const problems::Scales scales(problem);
  std::vector<Expr> state;
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) state.emplace_back(scales.offset(unknown));
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    const auto [equation, points, weights] = sampled(domain, problem.equations[governing]);
    const int highest = space_order(problem, unknown);
    for (int axis = 0; axis < lengths.size() && highest % 2 == 0; ++axis) {
      const auto symbol = [&](int order) -> Eigen::ArrayXd {  // of exp(ikx), over k to that order
        const Expr coefficient = partial(equation, Expr::jet(unknown, Derivative(order, axis)));
        return (order % 4 == 0 ? 1 : -1) * evaluate(with_unknowns(coefficient, state), points);
      };
      for (int lower = 0; lower < highest; lower += 2) {
        const Eigen::ArrayXd power = -symbol(lower) / symbol(highest);
        const Vector wavenumbers = (power > 0 && power.isFinite()).select(power, 0).pow(1.0 / (highest - lower));
        // The greatest, unless that is at a pole or in a feature that the grid follows anyway.
        lengths[axis] =
            std::min(lengths[axis], 2 * pi / std::min(wavenumbers.maxCoeff(), 10 * weights.dot(wavenumbers)));
      }
    }
    ++unknown;
  }
  return lengths;
}

double quickest_change(const Problem& problem, const problems::Features& features) {
  const Domain& domain = problem.domain;
  const problems::Scales scales(problem);
  double fastest = 0;
  for (int unknown = 0; const int governing : governing_equations(problem)) {
    const problems::Sampled equation = sampled(domain, problem.equations[governing]);
    const int order = time_order(problem, unknown);
    const double inertia =
        scales.coefficient(equation, Expr::jet(unknown, Derivative(order, domain.time_axis()))) * scales.size(unknown);
    ++unknown;
    for (const Expr& jet : jets_of(equation.residual)) {
      if (order == 0 || inertia == 0 || problems::count_along(jet.derivative(), domain.time_axis()) > 0) continue;
      double term = scales.coefficient(equation, jet) * scales.size(jet.index());
      for (const int axis : jet.derivative()) term /= shortest_length(features, axis, domain.axes[axis]);
      fastest = std::max(fastest, std::pow(term / inertia, 1.0 / order));
    }
  }
  return 1 / (fastest * domain.axes.back().length());
}

NodesNeeded nodes_needed(const Problem& problem, const Grading& grading) {
  // Three nodes for a feature's thickness, on the last grid but one.
  constexpr double nodes_per_thickness = 6;
  const Domain& domain = problem.domain;
  const Box whole = Region(domain).box();
  NodesNeeded needed;
  const auto require = [&](int axis, double piece, double thickness) {
    double& nodes = axis == domain.time_axis() ? needed.in_time : needed.in_space;
    nodes = std::max(nodes, nodes_per_thickness * piece / thickness);
  };
  const ByAxis even_pieces = whole.widths() / grading.pieces;
  const ByAxis wavelengths = own_wavelengths(problem);
  for (int axis = 0; axis < wavelengths.size(); ++axis) require(axis, even_pieces[axis], wavelengths[axis]);

  Problem without_loads = problem;
  for (Expr& equation : without_loads.equations) {
    const auto is_integrated = [&](const Expr& term) {
      const problems::Features features = features_in({term}, Region(domain));
      // In space, lines integrate a thin shell only roughly.
      const auto is_traced = [&](const problems::Extended& feature) {
        const bool varies_in_space =
            feature.thickness.head(domain.space_dimension()).isFinite().any() || !feature.moves;
        return feature.is_traced && varies_in_space && domain.space_dimension() < 3;
      };
      if (!features.complete || !std::ranges::all_of(features.extended, is_traced) ||
          (!grading.follows_features && domain.has_time()))
        return false;
      // A load that moves is integrated in space at each step, so steps need only see it pass.
      for (const problems::Extended& feature : features.extended) {
        for (const Box& box : feature.crossed) {
          if (feature.moves)
            require(domain.time_axis(), even_pieces[domain.time_axis()], box.widths()[domain.time_axis()]);
        }
      }
      return true;
    };
    equation = split_terms(equation, is_integrated).rest;
  }
  const problems::Features features = features_of(without_loads);
  if (!features.complete) return {HUGE_VAL, HUGE_VAL};
  for (const problems::Extended& feature : features.extended) {
    for (const Box& box : feature.crossed) {
      const bool is_followed = grading.follows_features && is_compact(box, whole);
      for (int axis = 0; axis < domain.dimension(); ++axis) {
        const auto in_layers = grading.follows_features ? piece_for_layers(feature, axis, domain) : std::nullopt;
        require(axis, in_layers.value_or(is_followed ? box.widths()[axis] : even_pieces[axis]),
                feature.thickness[axis]);
      }
    }
  }
  for (const Box& cell : features.cells) {
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      const bool is_followed =
          grading.follows_features && (domain.is_box() || axis == domain.time_axis() || is_round(cell));
      if (!is_followed && !cell.is_flat(axis)) require(axis, even_pieces[axis], cell.widths()[axis]);
    }
  }
  return needed;
}

FirstGrid first_grid_for(const Problem& problem, int pieces, double most_nodes) {
  constexpr double thinnest_on_an_even_grid = 1.0 / 64;
  constexpr double least_nodes_in_a_piece = 6;
  const int dimension = problem.domain.space_dimension();
  const Grading grading{.pieces = pieces};
  const Spacing graded(problem, pieces + 1, grading);
  bool has_thin_data = false;
  double all_pieces = 1;
  for (int axis = 0; axis < dimension; ++axis) {
    has_thin_data =
        has_thin_data || !graded.interfaces(axis).empty() ||
        graded.features().thinnest_cell(axis) < thinnest_on_an_even_grid * problem.domain.axes[axis].length();
    all_pieces *= static_cast<double>(graded.line(axis).positions.size() - 1);
  }
  if (has_thin_data) {
    const double in_a_piece = nodes_needed(problem, grading).in_space;
    if (std::pow(all_pieces, 1.0 / dimension) * std::max(in_a_piece, least_nodes_in_a_piece) <= most_nodes)
      return {grading, pieces * in_a_piece};
  }
  return {std::nullopt, nodes_needed(problem, {.pieces = 1, .follows_features = false}).in_space};
}

bool has_jump_in_given_values(const Problem& problem) {
  const Domain& domain = problem.domain;
  const problems::Scales scales(problem);
  std::vector<std::pair<int, problems::Assignment>> given;
  for (const auto& [side, residual] : problem.conditions) {
    if (const auto value = as_assignment(residual); value && !domain.is_initial(side)) given.emplace_back(side, *value);
  }
  for (const auto& [side, one] : given) {
    if (one.value.may_jump()) return true;
    for (const auto& [other_side, other] : given) {
      const Matrix points = one.jet == other.jet ? meeting_of(domain, side, other_side) : Matrix();
      if (points.size() > 0 &&
          evaluate(one.value - other.value, points).lpNorm<Eigen::Infinity>() > 1e-6 * scales.size(one.jet))
        return true;
    }
  }
  return false;
}

}  // namespace pdetrial::numerics
