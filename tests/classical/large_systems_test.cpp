// The solvers that take over on large grids.
#include <numeric>
#include <random>
#include <set>

#include "solvers/numerics/direct_solver.hpp"
#include "solvers/numerics/dissection.hpp"
#include "solvers/numerics/lu.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

constexpr int side = 150;
constexpr int nodes = side * side;
const std::string square = "\n[domain]\nx = [0, 1]\ny = [0, 1]\n";

numerics::NodeLayout lattice(bool is_aligned) {
  const auto position = [](Index node, Index axis) {
    return static_cast<double>(axis == 0 ? node % side : node / side);
  };
  return {.positions = Matrix::NullaryExpr(nodes, 2, position), .is_aligned = is_aligned};
}

/// A periodic stencil with seeded weights. It is symmetric and definite unless it drifts.
numerics::SparseMatrix random_stencil(double drift) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<Eigen::Triplet<double>> entries;
  for (int node = 0; node < nodes; ++node) {
    for (const int next : {node / side * side + (node + 1) % side, (node + side) % nodes}) {
      const double weight = std::uniform_real_distribution(0.1, 1.0)(random);
      entries.insert(entries.end(), {{node, node, 1.01 * weight},
                                     {next, next, weight},
                                     {node, next, drift - weight},
                                     {next, node, -drift - weight}});
    }
  }
  numerics::SparseMatrix matrix(nodes, nodes);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

TEST_CASE("large sparse factors invert their matrices") {
  const numerics::NodeLayout layout = lattice(GENERATE(false, true));
  const numerics::SparseMatrix matrix = random_stencil(GENERATE(0.0, 0.4));
  const Vector solution = Vector::LinSpaced(nodes, 0, 1e4).array().sin();
  numerics::DirectSolver solver(layout);
  for (const double factor : {1.0, -3.0}) {
    REQUIRE(solver.factorise(factor * matrix));
    CHECK((solver.solve(factor * matrix * solution) - solution).norm() < 1e-9);
  }

  const numerics::SparseRows<std::complex<double>> turned =
      std::complex(0.6, 0.8) * matrix.cast<std::complex<double>>();
  const auto lu = numerics::make_lu<std::complex<double>>(layout);
  REQUIRE(lu->factorise(turned));
  CHECK((lu->solve(turned * solution) - solution).norm() < 1e-9);
}

TEST_CASE("a large singular matrix is turned down") {
  const numerics::NodeLayout layout = lattice(true);
  numerics::SparseMatrix matrix = random_stencil(GENERATE(0.0, 0.4));
  matrix.diagonal() -= matrix * Vector::Ones(nodes);
  CHECK_FALSE(numerics::DirectSolver(layout).factorise(matrix));
}

TEST_CASE("dissection orders every row once, and leaves two lines of a torus for last") {
  const numerics::SparseMatrix matrix = random_stencil(0);
  std::vector<int> order =
      numerics::dissection_order(std::span(matrix.outerIndexPtr(), nodes + 1),
                                 std::span(matrix.innerIndexPtr(), matrix.nonZeros()), lattice(true).positions);
  std::set<int> columns;
  for (const int node : std::span(order).last(2 * std::size_t{side})) columns.insert(node % side);
  CHECK(columns.size() == 2);
  std::ranges::sort(order);
  std::vector<int> all(nodes);
  std::iota(all.begin(), all.end(), 0);
  CHECK(order == all);
}

TEST_CASE("an elastic solid keeps its order under multigrid") {
  CHECK_THAT(observed_order(source_folder / "benchmarks/peers/elasticity.toml", "fem", 5), WithinAbs(3.3, 0.7));
}

TEST_CASE("assembled steps in time keep their order, with sources and fluxes that move") {
  const std::string problem =
      GENERATE("equation = 'u_t - diff((1 + x)*u_x, x) - u_yy = exact'\ninitial = 'u = exact'",
               "equation = 'u_tt + u_t + u - lap(u) = exact'\ninitial = ['u = exact', 'u_t = exact']");
  const std::string data = "\nexact = '300 + sin(2*x + log(t))*cos(y)'" + square +
                           "t = [1, 2]\n[boundary]\nleft = 'u_n + u = exact'\nall = 'u = exact'";
  // The coarser grid is not assembled.
  CHECK_THAT(observed_order(problem + data, "fdm", 33), WithinAbs(2, 0.15));
}

TEST_CASE("collocation goes past the size of dense factors") {
  const auto [problem, grid, most_error] = GENERATE_COPY(table<std::string, int, double>(
      {{"equation = 'diff((2 + sin(x*y))*u_x, x) + u_yy + u_xy - u^3 = exact'\nexact = 'sin(120*x*y)'" + square +
            "[boundary]\ntop = 'u_n = exact'\nall = 'u = exact'",
        129, 1e-9},
       {"kovasznay", 113, 1e-8},
       {"poisson-3d", 27, 1e-12}}));
  CAPTURE(problem);
  CHECK(error_of(solve(problem, "spectral", {{"grid", grid}})) < most_error);
}

TEST_CASE("collocation iterates within chosen steps, and turns to factors where convection defeats it") {
  const std::string waves =
      "equation = 'u_t - lap(u) + u^2 = exact'\ninitial = 'u = exact'\nexact = 'sin(30*x*y + t)'" + square +
      "t = [0, 1]\n[boundary]\nall = 'u = exact'";
  CHECK(error_of(solve(waves, "spectral", {{"tolerance", 1e-6}})) < 2e-6);
  const std::string flow = "equation = 'u_x + 2*u_y = exact'\nexact = 'sin(3*x - y)'" + square +
                           "[boundary]\nleft = 'u = exact'\nbottom = 'u = exact'\nall = 'none'";
  CHECK(error_of(solve(flow, "spectral", {{"grid", 41}})) < 1e-10);
}
