// What follows from an evolution equation's coefficients, frozen at a point and at a state that the solution takes.
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <complex>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

using Complex = std::complex<double>;

/// The derivatives of some relations by their jets, at points.
struct Linearised {
  struct Term {
    int relation;
    Expr jet;
  };
  std::vector<Term> terms;
  Matrix points;
  /// A row for each point and a column for each term.
  Matrix coefficients;

  /// The points at which some coefficient is least or greatest.
  [[nodiscard]] std::set<Index> extreme_rows() const {
    std::set<Index> rows;
    for (const auto& column : coefficients.colwise()) {
      rows.insert(std::ranges::min_element(column) - column.begin());
      rows.insert(std::ranges::max_element(column) - column.begin());
    }
    std::erase_if(rows, [&](Index row) { return row >= points.rows() || !coefficients.row(row).allFinite(); });
    return rows;
  }
};

/// The exact solution, or else the initial values, with 0 for an unknown that has none.
std::vector<Expr> known_state(const Case& subject) {
  if (!subject.exact.empty()) return subject.exact;
  const Domain& domain = subject.problem.domain;
  std::vector<Expr> state(subject.problem.unknown_count());
  for (const Expr& condition : subject.problem.conditions_on(domain.side_at(domain.time_axis(), false))) {
    if (const auto given = as_assignment(condition); given && given->jet.order() == 0)
      state[given->jet.index()] = given->value;
  }
  return state;
}

Linearised linearised(const Case& subject, const std::vector<Expr>& relations, const Region& region) {
  const std::vector<Expr> state = known_state(subject);
  Linearised result;
  std::vector<Expr> coefficients;
  bool needs_state = false;
  for (int relation = 0; relation < std::ssize(relations); ++relation) {
    const Expr strong = expand(relations[relation]);
    for (const Expr& jet : jets_of(strong)) {
      result.terms.push_back({relation, jet});
      coefficients.push_back(with_unknowns(partial(strong, jet), state));
      needs_state = needs_state || (jet.order() > 0 && partial(strong, jet).has(Op::jet));
    }
  }
  result.points = sampled(0, region, coefficients).points;
  if (needs_state && subject.exact.empty()) result.points.rightCols(1).setConstant(region.domain().axes.back().lower);
  result.coefficients = evaluate(coefficients, result.points);
  return result;
}

/// In the growth rate, from the constant up. Beside each coefficient is the size of what was summed to make it.
struct Polynomial {
  std::vector<Complex> coefficients;
  std::vector<double> sizes;

  void add(std::size_t power, Complex value, double size) {
    coefficients.resize(std::max(coefficients.size(), power + 1));
    sizes.resize(coefficients.size());
    coefficients[power] += value;
    sizes[power] += size;
  }
};

/// Of the rows from `row` on and these columns, by expansion along the first of those rows.
Polynomial determinant(const std::vector<std::vector<Polynomial>>& matrix, std::size_t row,
                       const std::vector<int>& columns) {
  if (columns.empty()) return {{1}, {1}};
  Polynomial sum;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Polynomial& entry = matrix[row][columns[i]];
    if (entry.coefficients.empty()) continue;
    std::vector<int> others = columns;
    others.erase(others.begin() + static_cast<long>(i));
    const Polynomial minor = determinant(matrix, row + 1, others);
    for (std::size_t a = 0; a < entry.sizes.size(); ++a) {
      for (std::size_t b = 0; b < minor.sizes.size(); ++b)
        sum.add(a + b, (i % 2 == 0 ? 1.0 : -1.0) * entry.coefficients[a] * minor.coefficients[b],
                entry.sizes[a] * minor.sizes[b]);
    }
  }
  return sum;
}

/// The greatest real part of a root, less what rounding could give it.
double fastest_growth(const Polynomial& polynomial) {
  const std::vector<Complex>& c = polynomial.coefficients;
  Index degree = std::ssize(c) - 1;
  while (degree > 0 && std::abs(c[degree]) <= 1e-12 * polynomial.sizes[degree]) --degree;
  double radius = 0;
  for (Index power = 0; power < degree; ++power)
    radius = std::max(radius, std::pow(std::abs(c[power] / c[degree]), 1 / static_cast<double>(degree - power)));
  if (!(radius > 0) || std::isinf(radius)) return 0;
  Eigen::MatrixXcd companion = Eigen::MatrixXcd::Zero(degree, degree);
  companion.diagonal(-1).setOnes();
  for (Index power = 0; power < degree; ++power)
    companion(power, degree - 1) = -c[power] / c[degree] / std::pow(radius, degree - power);
  const double noise = 10 * std::pow(1e-14, 1 / static_cast<double>(degree));  // at a root of full multiplicity
  return radius *
         (Eigen::ComplexEigenSolver<Eigen::MatrixXcd>(companion, false).eigenvalues().real().maxCoeff() - noise);
}

/// The rate at which exp(i wave·x) grows.
double growth_of(const Linearised& equations, Index row, int unknowns, const Vector& wave) {
  std::vector matrix(unknowns, std::vector<Polynomial>(unknowns));
  for (Index column = 0; const auto& [equation, jet] : equations.terms) {
    Complex value = equations.coefficients(row, column++);
    std::size_t time_order = 0;
    for (const int axis : jet.derivative()) {
      if (axis < wave.size()) {
        value *= Complex(0, wave[axis]);
      } else {
        ++time_order;
      }
    }
    matrix[equation][jet.index()].add(time_order, value, std::abs(value));
  }
  std::vector<int> columns(unknowns);
  std::iota(columns.begin(), columns.end(), 0);
  return fastest_growth(determinant(matrix, 0, columns));
}

/// The states that characteristics carry in through a side at one point, a column each. Nothing where the system is not
/// hyperbolic there.
Matrix incoming_states(const Linearised& equations, Index row, const Vector& outward, const Vector& sizes,
                       double least_speed) {
  Matrix in_time = Matrix::Zero(sizes.size(), sizes.size());
  Matrix inwards = in_time;
  for (Index column = 0; const auto& [equation, jet] : equations.terms) {
    const double coefficient = equations.coefficients(row, column++) * sizes[jet.index()];
    if (jet.order() == 0) continue;
    if (const int axis = jet.derivative()[0]; axis + 1 == outward.size()) {
      in_time(equation, jet.index()) += coefficient;
    } else {
      inwards(equation, jet.index()) -= coefficient * outward[axis];
    }
  }
  const Matrix speeds = in_time.inverse() * inwards;
  Matrix states(sizes.size(), 0);
  if (!speeds.allFinite()) return states;
  const Eigen::ComplexEigenSolver<Eigen::MatrixXcd> solver(speeds.cast<Complex>());
  const double noise = std::max(least_speed, 1e-4 * solver.eigenvalues().cwiseAbs().maxCoeff());
  for (Index i = 0; i < sizes.size(); ++i) {
    if (solver.eigenvalues()[i].real() <= noise) continue;
    Index largest = 0;
    solver.eigenvectors().col(i).cwiseAbs().maxCoeff(&largest);
    states.conservativeResize(Eigen::NoChange, states.cols() + 1);
    states.rightCols(1) = (solver.eigenvectors().col(i) / solver.eigenvectors()(largest, i)).real();
  }
  return states;
}

Index rank_of(const Matrix& matrix) {
  // Entries are of order 1 here.
  if (matrix.size() == 0 || matrix.cwiseAbs().maxCoeff() < 1e-9) return 0;
  return Eigen::FullPivLU<Matrix>(matrix).setThreshold(1e-9).rank();
}

/// A row for each of a side's conditions: how it weighs the unknowns, in units of their sizes.
Matrix weights_in_conditions(const Case& subject, int side, const Matrix& point, const Vector& sizes) {
  const std::vector<Expr> conditions = subject.problem.conditions_on(side);
  Matrix weights = Matrix::Zero(std::ssize(conditions), sizes.size());
  for (Index row = 0; row < weights.rows(); ++row) {
    for (const Expr& jet : jets_of(conditions[row])) {
      // A nonlinear condition may be flat at the known state, and still settle its unknown.
      const Expr slope = partial(conditions[row], jet);
      weights(row, jet.index()) +=
          slope.has(Op::jet) ? 1 + 0.37 * jet.index() : sizes[jet.index()] * evaluate(slope, point)[0];
    }
    weights.row(row).stableNormalize();
  }
  return weights;
}

}  // namespace

void check_growth_of_short_waves(const Case& subject) {
  constexpr int most_unknowns = 7;  // the determinant takes a factorial of work
  constexpr double short_wave = 1e5;
  constexpr double shorter_wave = 1e9;
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  if (!domain.has_time() || problem.unknown_count() > most_unknowns) return;
  const Linearised equations = linearised(subject, problem.equations, Region(domain));
  Matrix directions = product(std::vector(domain.space_dimension(), uniform(3, -1, 1))).points;
  directions.conservativeResize(directions.rows() / 2, Eigen::NoChange);  // one of each opposite pair, and not zero
  for (int axis = 0; axis < domain.space_dimension(); ++axis) directions.col(axis) /= domain.axes[axis].length();

  double fastest = 1e3 / domain.axes.back().length();
  double largest = 0;
  std::optional<Index> worst;
  for (const Index row : equations.extreme_rows()) {
    for (const auto& direction : directions.rowwise()) {
      const double growth = growth_of(equations, row, problem.unknown_count(), shorter_wave * direction);
      largest = std::max(largest, std::abs(growth));
      if (growth > fastest &&
          growth > 50 * growth_of(equations, row, problem.unknown_count(), short_wave * direction)) {
        fastest = growth;
        worst = row;
      }
    }
  }
  // A diffusivity that vanishes somewhere may be negative there by rounding.
  if (!worst || fastest < 1e-9 * largest) return;
  throw InputError(
      "{}: the problem is ill-posed: at {}, the shorter a wave is the faster it grows, as in backward diffusion. Check "
      "the sign of the highest derivative; if the given values hold at the final time, let t run back from it",
      subject.equations[0].location, domain.describe(equations.points.row(*worst)));
}

void check_inflow(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  const auto is_first_order = [](const Expr& equation) { return order_of(equation) <= 1; };
  if (!domain.has_time() || !std::ranges::all_of(problem.equations, is_first_order)) return;
  const Scales scales(problem);
  const Vector sizes =
      Vector::NullaryExpr(problem.unknown_count(), [&](Index k) { return scales.size(static_cast<int>(k)); });
  const double least_speed = 1e-6 * domain.axes[0].length() / domain.axes.back().length();
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    if (domain.is_initial(side) || domain.is_periodic(side)) continue;
    const Linearised equations = linearised(subject, problem.equations, Region(domain, side));
    const Matrix normals = evaluate(domain.normal(side), equations.points);
    std::set<Index> rows = equations.extreme_rows();
    for (Index row = 0; row < normals.rows(); row += 1 + normals.rows() / 61) rows.insert(row);
    for (const Index row : rows) {
      const Matrix incoming = incoming_states(equations, row, normals.row(row), sizes, least_speed);
      const Matrix point = equations.points.row(row);
      if (incoming.cols() == 0 ||
          rank_of(weights_in_conditions(subject, side, point, sizes) * incoming) >= rank_of(incoming))
        continue;
      throw InputError(
          "{}: the solution is not determined: the side '{}' is an inflow at {}, and {}. Values belong where the flow "
          "enters, and \"none\" where it leaves",
          subject.equations[0].location, domain.sides[side].name, domain.describe(point.transpose()),
          problem.conditions_on(side).empty() ? "has no condition" : "its conditions do not give all that enters");
    }
  }
}

}  // namespace pdetrial::problems
