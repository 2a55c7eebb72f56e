// Classical methods that choose their own resolution.
#include <Eigen/LU>

#include "fem/bisection.hpp"
#include "solvers/numerics/classical.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

const std::string rod = "\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\n";

void check_reaches(const std::string& problem, const std::string& method, double tolerance) {
  CAPTURE(problem, method, tolerance);
  const Json record = solve(problem, method, {{"tolerance", tolerance}});
  CHECK(error_of(record) <= 2 * tolerance);
  CHECK(record.value("estimate", 1.0) <= tolerance);
  CHECK(record["termination"] == "converged");
}

}  // namespace

TEST_CASE("a tolerance is met") {
  const std::string problem = GENERATE("heat", "wave-two-modes", "advection", "poisson-sine", "biharmonic");
  for (const char* method : {"fdm", "fem", "spectral"}) {
    for (const double tolerance : {1e-3, 1e-7}) check_reaches(problem, method, tolerance);
  }
}

TEST_CASE("every tolerance is met on every smooth problem with an exact solution", "[.][accuracy]") {
  const std::string problem =
      GENERATE("heat", "wave", "advection", "poisson", "poisson-sine", "poisson-3d", "helmholtz", "biharmonic",
               "plate-left", "plate-right", "kovasznay", "navier-stokes", "von-karman");
  for (const std::string method : {"fdm", "fem", "spectral"}) {
    for (int digits = 3; digits <= (method == "fdm" ? 6 : 8); ++digits) {
      const double tolerance = std::pow(10, -digits);
      const Json record = solve(problem, method, {{"tolerance", tolerance}});
      CAPTURE(problem, method, tolerance, record["message"]);
      CHECK((error_of(record) <= 2 * tolerance || record["termination"] != "converged"));
    }
  }
}

TEST_CASE("chosen steps follow moving sides, algebraic unknowns, switches and many periods") {
  const std::string problem = GENERATE_COPY(
      "equation = 'u_t - u_xx = exact'\ninitial = 'u = exact'\nexact = 'sin(2*x + 20*t)'" + rod +
          "left = 'u = exact'\nright = 'u_n = exact'",
      "unknowns = ['u', 'v']\nequation = ['u_t - u_xx + u*v = exact', 'v - v_xx - u^2 = exact']\ninitial = 'u = "
      "exact'\n"
      "exact = {u = 'exp(x)*cos(3*t)', v = 'cos(x + 9*t) + where(t < 0.3, 0, 1)'}" +
          rod + "all = ['u = exact', 'v = exact']",
      "equation = 'u_tt = 3600*u_xx'\ninitial = ['u = exact', 'u_t = 0']\nexact = 'sin(pi*x)*cos(60*pi*t)'" + rod +
          "all = 'u = 0'",
      "equation = 'u_t - u_xx = exact'\ninitial = 'u = exact'\nexact = 'cos(x)*(2 + tanh(3000*(t - 0.71)))'" + rod +
          "all = 'u_n = exact'");
  for (const char* method : {"fdm", "fem", "spectral"}) check_reaches(problem, method, 1e-6);
}

TEST_CASE("chosen steps keep their order under boundary data that move") {
  const std::string problem =
      "equation = 'u_t - u_xx = exact'\ninitial = 'u = exact'\nexact = 'sin(x + 60*t)'" + rod + "all = 'u = exact'";
  const auto levels_and_error = [&](double tolerance) {
    const auto outcome = solve_unscored(problem, "spectral", {{"tolerance", tolerance}});
    return std::pair(static_cast<double>(numerics::nodal_solution_of(outcome).levels().times.size()),
                     error_of(solve(problem, "spectral", {{"tolerance", tolerance}})));
  };
  const auto [few, large] = levels_and_error(1e-4);
  const auto [many, small] = levels_and_error(1e-10);
  CHECK(std::log(large / small) / std::log(many / few) > 5);
}

TEST_CASE("an unsteady flow meets a tolerance in velocity and pressure") {
  check_reaches(R"toml(unknowns = ['u', 'v', 'p']
equation = ['u_t + u*u_x + v*u_y + p_x = lap(u)/10', 'v_t + u*v_x + v*v_y + p_y = lap(v)/10', 'u_x + v_y = 0']
initial = ['u = exact', 'v = exact']
exact = {u = '-cos(x)*sin(y)*exp(-t/5)', v = 'sin(x)*cos(y)*exp(-t/5)', p = '-(cos(2*x) + cos(2*y))/4*exp(-2*t/5)'}
constraints = [{at = [0.5, 0.5], condition = 'p = exact'}]
[domain]
x = [0, 2]
y = [0, 2]
t = [0, 1]
[boundary]
all = ['u = exact', 'v = exact'])toml",
                "fem", 1e-4);
}

TEST_CASE("fem refines where it is needed") {
  const auto [problem, most_unknowns] = GENERATE(table<std::string, int>(
      {{"l-shape", 20'000},
       {"burgers", 1000},
       {"equation = '1e-4*u_xx + u_x = 0'\nexact = 'exp(-1e4*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = exact'",
        1000},
       {"equation = 'lap(u) = exact'\nexact = 'exp(-2000*((x - 0.3)^2 + (y + 0.2)^2)) + x'\n[domain]\ndisk = {center = "
        "[0, 0], radius = 1}\n"
        "[boundary]\nall = 'u = exact'",
        60'000},
       {"equation = 'lap(u) = exact'\nexact = 'exp(4*cos(2*pi*x) - 30*y)'\n[domain]\nx = [0, 1]\ny = [0, 1]\n"
        "[boundary]\nleft = 'periodic'\nright = 'periodic'\nall = 'u = exact'",
        30'000}}));
  CAPTURE(problem);
  const Json record = solve(problem, "fem", {{"tolerance", 1e-6}});
  CHECK(error_of(record) <= 2e-6);
  CHECK(record["unknowns"] < most_unknowns);
}

TEST_CASE("bisection leaves a conforming mesh of the same domain") {
  const std::string axes = GENERATE("x = [0, 1]", "x = [0, 1]\ny = [0, 5]", "x = [0, 1]\ny = [0, 1]\nz = [0, 2]");
  const problems::Problem problem = case_from("equation = 'lap(u) = u'\n[domain]\n" + axes +
                                              "\n[boundary]\nleft = 'periodic'\nright = 'periodic'\nall = 'u = 1'")
                                        .problem;
  const numerics::Spacing spacing(problem, 4);
  std::vector<std::vector<double>> lines;
  for (int axis = 0; axis < problem.domain.dimension(); ++axis) lines.push_back(spacing.line(axis).positions);
  fem::Mesh mesh = fem::make_mesh(spacing);
  Random random(1);
  for (int round = 0; round < 4; ++round) {
    std::vector<int> cuts;
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell)
      cuts.push_back(random.uniform() < 0.1 || cell == 0 ? 2 : 0);
    mesh = fem::bisected(mesh, cuts, problem.domain, lines);
  }
  double volume = 0;
  for (const auto& cell : mesh.cells) {
    const Matrix corners = mesh.vertices(std::span(cell).first(mesh.dimension() + 1), Eigen::placeholders::all);
    volume += std::abs((corners.bottomRows(mesh.dimension()).rowwise() - corners.row(0)).determinant()) /
              std::tgamma(mesh.dimension() + 1);
  }
  CHECK_THAT(volume, WithinRel(problem.domain.bounds().widths().prod(), 1e-12));
  // A face with no neighbour would be put down to the nearest side.
  const fem::Faces faces = fem::find_faces(mesh, problem.domain);
  for (int side = 0; side < std::ssize(faces.by_side); ++side) {
    CHECK(faces.by_side[side].empty() == problem.domain.is_periodic(side));
    for (const fem::Face& face : faces.by_side[side]) {
      for (const int local : fem::local_vertices(mesh, face))
        REQUIRE(problem.domain.is_on(side, mesh.vertices.row(mesh.cells[face.cell][local]), 1e-12));
    }
  }
}

TEST_CASE("a tolerance that is out of reach is reported as such") {
  const std::string beam =
      "equation = 'u_xxxx = exact'\nexact = 'sin(3*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = ['u = exact', 'u_x = "
      "exact']";
  const std::string method = GENERATE("fdm", "fem", "spectral");
  const Json record = solve(beam, method, {{"tolerance", 1e-17}});
  CAPTURE(method, record);
  CHECK_THAT(record["message"].get<std::string>(),
             ContainsSubstring("the tolerance was not reached") && ContainsSubstring("rounding"));
  CHECK(record["termination"] == "stalled");
  CHECK(error_of(record) < 1e-9);
}

TEST_CASE("a study sweeps a tolerance in place of its grids") {
  const Workspace here;
  here.write("s.toml",
             "problems = ['heat']\ngrids = [9, 17, 33]\n[[methods]]\nmethod = 'fem'\ntolerance = [1e-3, "
             "1e-6]\n[[methods]]\nmethod = 'fdm'");
  here.must("run s.toml");
  CHECK(here.json("out/s/results.json")["runs"].size() == 5);
  CHECK_THAT(text_in(here / "out/s/tables/README.md"), ContainsSubstring("by tolerance"));
  CHECK_THAT(here.refusal("solve heat --method fem --grid 9 --set tolerance=1e-3"),
             ContainsSubstring("takes the place of grid"));
}

TEST_CASE("a long run keeps few levels, and loses nothing by it") {
  const auto outcome = solve_unscored("heat", "spectral", {{"grid", 17.0}, {"time_steps", 20'000.0}});
  CHECK(numerics::nodal_solution_of(outcome).levels().times.size() < 2000);
  CHECK(error_of(solve("heat", "spectral", {{"grid", 17}, {"time_steps", 20'000}})) < 1e-11);
}

TEST_CASE("a reference is computed to the file's tolerance") {
  const auto own_error = [](const std::string& tolerance) {
    return solve("equation = 'u_t + u*u_x = 0.1*u_xx'\ninitial = 'u = sin(2*pi*x)'\nreference = {tolerance = " +
                     tolerance + "}" + rod + "all = 'periodic'",
                 "fdm")["reference"]["error"]
        .get<double>();
  };
  CHECK(own_error("1e-11") <= 1e-11);
  CHECK(own_error("1e-3") > 1e-8);
}
