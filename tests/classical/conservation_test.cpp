#include <numbers>

#include "solvers/numerics/nodal_solution.hpp"
#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

/// A row for each node of the grid on [0, 1], and a column for each level in time.
const numerics::Levels& levels_of(const Solved& run) {
  CAPTURE(run.record["message"]);
  REQUIRE(run.solution);
  return dynamic_cast<const numerics::NodalSolution&>(*run.solution).levels();
}

double trapezoid(const Vector& values) {
  return (values.sum() - (values[0] + values[values.size() - 1]) / 2) / static_cast<double>(values.size() - 1);
}

std::string riemann(const std::string& transport, double left, double right, double start) {
  return fmt::format(
      "equation = 'u_t + {0} = 0'\ninitial = 'u = where(x < {3}, {1}, {2})'\n[domain]\nx = [0, 1]\nt = [0, "
      "1]\n[boundary]\nleft = 'u = {1}'\nright = 'u = {2}'",
      transport, left, right, start);
}

}  // namespace

TEST_CASE("a shock moves at the Rankine-Hugoniot speed, however its flux is written") {
  const auto [problem, left, right, start, speed] = GENERATE(table<std::string, double, double, double, double>(
      {{trust_case("burgers-conservative"), 1, 0, 0.25, 0.5},
       {trust_case("burgers-nonconservative"), 1, 0, 0.25, 0.5},
       {trust_case("burgers-viscous"), 1, 0, 0.25, 0.5},
       {riemann("u*u_x", 0.5, -1.5, 0.8), 0.5, -1.5, 0.8, -0.5},
       {riemann("u^2*u_x", 1.2, 0.3, 0.1), 1.2, 0.3, 0.1, 0.63},
       {riemann("(1 - 2*u)*u_x", 0.3, 0.9, 0.6), 0.3, 0.9, 0.6, -0.2},
       {riemann("diff(exp(u)/4, x)", 1, 0, 0.2), 1, 0, 0.2, (std::numbers::e - 1) / 4}}));
  CAPTURE(problem);
  const auto solution = solve_unscored(problem, "fdm", {{"grid", 257.0}}).solution;
  const Matrix& values = dynamic_cast<const numerics::NodalSolution&>(*solution).levels().values;
  const Vector last = values.rightCols(1);
  const auto cells_behind =
      static_cast<double>(((last.array() - (left + right) / 2) * (left - right) > 0).count()) - 0.5;
  CHECK_THAT(cells_behind / 256, WithinAbs(start + speed, 2.0 / 256));
  CHECK_THAT(trapezoid(last) - trapezoid(values.col(0)), WithinAbs(speed * (left - right), 1e-12));
}

TEST_CASE("fem carries a shock at its speed, and hardly rings") {
  const auto [problem, left, right, place] =
      GENERATE(table<std::string, double, double, double>({{trust_case("burgers-nonconservative"), 1, 0, 0.75},
                                                           {riemann("u*u_x", 0.5, -1.5, 0.8), 0.5, -1.5, 0.3},
                                                           {riemann("(1 - 2*u)*u_x", 0.3, 0.9, 0.6), 0.3, 0.9, 0.4}}));
  const int degree = GENERATE(1, 2, 3);
  CAPTURE(problem, degree);
  const auto solution = solve_unscored(problem, "fem", {{"degree", static_cast<double>(degree)}}).solution;
  for (const double x : Vector(Vector::LinSpaced(257, 0, 1))) {
    const double share = (unknown_at(*solution, {x, 1}) - right) / (left - right);
    CHECK_THAT(share, WithinAbs(0.5, 0.6));
    if (std::abs(x - place) > 3.0 / 64) CHECK_THAT(share, WithinAbs(x < place ? 1 : 0, 0.03));
  }
}

TEST_CASE("a dam breaks as Stoker's solution says") {
  // With g = 1 and depths of 2 and 1, the middle state has the depth 1.45384, and the bore the speed 1.33557.
  const std::string momentum =
      GENERATE("q_t + diff(q^2/h + h^2/2, x) = 0", "2*q_t + diff(2*q^2/h, x) + diff(h^2, x) = 0");
  const std::string problem = "unknowns = ['h', 'q']\nequation = ['h_t + q_x = 0', '" + momentum +
                              "']\ninitial = ['h = where(x < 0, 2, 1)', 'q = 0']\n[domain]\nx = [-1, 1]\nt = [0, "
                              "0.5]\n[boundary]\nleft = ['h = 2', 'q = 0']\nright = ['h = 1', 'q = 0']";
  for (const char* method : {"fdm", "fem"}) {
    CAPTURE(momentum, method);
    const auto solution = solve_unscored(problem, method, {{"grid", 129.0}}).solution;
    for (const double x : Vector(Vector::LinSpaced(80, -0.2, 0.59)))
      CHECK_THAT(unknown_at(*solution, {x, 0.5}), WithinAbs(1.45384, 0.01));
    CHECK_THAT(unknown_at(*solution, {1.33557 / 2, 0.5}), WithinAbs(1.227, 0.15));
    CHECK_THAT(unknown_at(*solution, {0.74, 0.5}), WithinAbs(1, 0.01));
  }
}

TEST_CASE("the viscosity for shocks leaves a smooth wave of a gas alone") {
  // At one pressure and one velocity, the density is only carried along.
  const std::string problem =
      "unknowns = ['r', 'm', 'E']\nequation = ['r_t + m_x = 0', 'm_t + diff(m^2/r + p, x) = 0', 'E_t + diff((E + "
      "p)*m/r, x) = 0']\n"
      "initial = ['r = exact', 'm = exact', 'E = exact']\nexact = {r = 'wave', m = 'wave', E = '2.5 + wave/2'}\n"
      "[definitions]\np = '0.4*(E - m^2/(2*r))'\nwave = '1 + sin(2*pi*(x - t))/2'\n[domain]\nx = [0, 1]\nt = [0, "
      "0.25]\n[boundary]\nall = 'periodic'";
  CHECK(error_of(solve(problem, "fem", {{"grid", 17}})) < 3e-3);
  CHECK(observed_order(problem, "fdm", 65) > 1.8);
}

TEST_CASE("fdm conserves mass between sides that let nothing through") {
  const std::string problem = GENERATE(trust_case("fdm-flux-mass"),
                                       "equation = 'u_t = diff((1 + x)*u_x, x)'\ninitial = 'u = exp(3*x)'\n[domain]\nx "
                                       "= [0, 1]\nt = [0, 1]\n[boundary]\nall = 'u_n = 0'",
                                       "equation = 'u_t = 0.05*u_xx + u_x'\ninitial = 'u = 1'\n[domain]\nx = [0, 1]\nt "
                                       "= [0, 9]\n[boundary]\nall = 'u_x = -20*u'",
                                       "equation = 'u_t = diff(u^2*u_x, x)'\ninitial = 'u = 1 + x'\n[domain]\nx = [0, "
                                       "1]\nt = [0, 1]\n[boundary]\nall = 'u_x = 0'");
  CAPTURE(problem);
  const Solved run = solve_and_keep(problem, "fdm", {{"grid", 257}});
  const Matrix& values = levels_of(run).values;
  for (const auto& level : values.colwise()) REQUIRE_THAT(trapezoid(level), WithinRel(trapezoid(values.col(0)), 1e-11));
}

TEST_CASE("a short pulse of heat is taken in whole") {
  const std::string method = GENERATE("fdm", "fem", "spectral");
  CHECK_THAT(
      solve(trust_case("flash"), method, Json::object(), 0, {{0.7, 5}})["probes"][0]["values"]["u"].get<double>(),
      WithinRel(1.0, 1e-6));
}

TEST_CASE("a thin load is taken in whole, though it moves or is tabulated") {
  const Solved run = solve_and_keep(
      "equation = 'u_t = u_xx + where(0.3 < x - t/2 < 0.30001, 1e5, 0)'\ninitial = 'u = 0'\n[domain]\nx = [0, 1]\nt = "
      "[0, 1]\n[boundary]\nall = 'u_n = 0'",
      "fdm");
  CHECK_THAT(trapezoid(levels_of(run).values.rightCols(1)), WithinRel(1.0, 1e-9));

  const Workspace here;
  here.write("f.csv", "x,f\n0,0\n0.29999,0\n0.3,1e5\n0.30001,0\n1,0\n");
  here.write("p.toml",
             "equation = '-u_xx = f'\n[fields]\nf = 'f.csv'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'");
  for (const char* method : {"fdm", "fem"})
    CHECK_THAT(solve(here / "p.toml", method, Json::object(), 0, {{0.6}})["probes"][0]["values"]["u"].get<double>(),
               WithinRel(0.3 * 0.4, 1e-9));
}

TEST_CASE("fem bends a simply supported polygon as a polygon") {
  const auto centre = [](const std::string& problem) {
    return solve(problem, "fem", Json::object(), 0, {{0, 0}})["probes"][0]["values"]["u"].get<double>();
  };
  CHECK_THAT(centre(trust_case("plate-polygon")), WithinRel(3.0 / 64, 1e-3));
  // Timoshenko and Woinowsky-Krieger: a^4/972 at the centroid of an equilateral triangle of height a.
  CHECK_THAT(centre("equation = 'lap(lap(u)) = 1'\n[domain]\npolygon = [[2, 0], [-1, 1.7320508075688772], [-1, "
                    "-1.7320508075688772]]\n[boundary]\nall = ['u = 0', 'lap(u) = 0']"),
             WithinRel(81.0 / 972, 1e-5));
}

TEST_CASE("fem meshes a hole near a curved wall on any grid") {
  const int grid = GENERATE(3, 4, 5, 9, 12);
  CAPTURE(grid);
  CHECK(error_of(solve(trust_case("near-wall-hole"), "fem", {{"grid", grid}})) < 1e-3);
  CHECK(error_of(solve(trust_case("square-in-disk"), "fem", {{"grid", grid}})) < 1e-2);
}
