#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

const std::string interval = "\n[domain]\nx = [0, 1]\n[boundary]\n";

std::vector<std::string> solvable_cases() {
  std::vector<std::string> files;
  for (const fs::path& file : fs::directory_iterator(source_folder / "tests/cases/solve")) files.push_back(file);
  std::ranges::sort(files);
  return files;
}

/// One quantity along a line of points.
std::vector<double> probed(const Json& record, const std::string& name) {
  REQUIRE(record.at("status") == "ok");
  std::vector<double> values;
  for (const Json& probe : record.at("probes")) values.push_back(probe.at("values").at(name));
  return values;
}

}  // namespace

TEST_CASE("the hard cases are solved with default options") {
  const std::string file = GENERATE(from_range(solvable_cases()));
  CAPTURE(file);
  for (const auto& [method, bound] : {std::pair<std::string, double>("fem", 1e-3), {"fdm", 1e-2}}) {
    if (method == "fdm" && !problems::load_case(file).problem.domain.is_box()) continue;
    const Json record = solve(file, method);
    CAPTURE(method);
    CHECK(error_of(record) < bound);
    if (error_of(record) > 1e-7)
      CHECK(error_of(solve(file, method, {{"grid", 2 * record["options"]["grid"].get<int>()}})) < error_of(record) / 3);
  }
  CHECK(error_of(solve(file, "gauss-newton")) < 1e-4);
}

TEST_CASE("plates deflect as published") {
  const auto [file, deflection] = GENERATE(
      table<std::string, double>({{"simply-supported-plate", 0.004062352660675}, {"clamped-plate", 0.001265319087}}));
  const std::string path = source_folder / "tests/cases/solve" / (file + ".toml");
  CHECK_THAT(probed(solve(path, "fem", Json::object(), 0, {{0.5, 0.5}}), "u")[0], WithinRel(deflection, 1e-6));
  CHECK_THAT(probed(solve(path, "gauss-newton", Json::object(), 0, {{0.5, 0.5}}), "u")[0], WithinRel(deflection, 1e-5));
}

TEST_CASE("the cavity has Botella and Peyret's velocities") {
  const auto [reynolds, u_min, v_max, v_min] = GENERATE(table<double, double, double, double>(
      {{100, -0.2140424, 0.1795728, -0.2538030}, {1000, -0.3885698, 0.3769447, -0.5270771}}));
  const problems::Case cavity = problems::load_case("cavity", {{"Re", reynolds}});
  const harness::Method fem = harness::find_method("fem");
  solvers::Monitor monitor;
  const auto solution =
      fem.solver().solve({cavity.problem, fem.complete(cavity.problem, {{"grid", 41.0}})}, monitor).solution;
  Matrix line(801, 2);
  line << Vector::Constant(801, 0.5), Vector::LinSpaced(801, 0, 1);
  const Vector u = solution->evaluate(line, {problems::Expr::jet(0, {1})});
  const Vector v = -solution->evaluate(line.rowwise().reverse(), {problems::Expr::jet(0, {0})});
  CHECK_THAT(u.minCoeff(), WithinRel(u_min, 5e-3));
  CHECK_THAT(v.maxCoeff(), WithinRel(v_max, 5e-3));
  CHECK_THAT(v.minCoeff(), WithinRel(v_min, 5e-3));
  if (reynolds == 1000)
    CHECK_THAT(solution->evaluate(Matrix{{0.5308, 0.5652}}, solvers::values_of(1))(0), WithinRel(-0.1189366, 5e-3));
}

TEST_CASE("Kovasznay flow is solved for velocity and pressure") {
  const std::string file = source_folder / "examples/problems/kovasznay-uvp.toml";
  for (const char* method : {"fem", "gauss-newton"}) {
    const Json record = solve(file, method);
    CHECK(error_of(record) < 1e-3);
    for (const char* unknown : {"u", "v", "p"}) CHECK(record["errors"][unknown]["relative_l2"] <= error_of(record));
  }
  CHECK(solve(file, "fdm")["status"] == "unsupported");
}

TEST_CASE("a wall of two materials has its kink, wherever the joint is") {
  const double joint = GENERATE(0.5, 0.3141);
  const std::string wall = fmt::format(
      "equation = 'diff(where(x < a, 1, 10)*u_x, x) = 0'\nexact = 'where(x < a, x, a + (x - a)/10)'\n[parameters]\na = "
      "{}{}all = 'u = exact'",
      joint, interval);
  for (const std::string& method : harness::built_in_methods()) {
    CAPTURE(method);
    if (method != "fdm" && method != "fem") {
      CHECK(solve(wall, method)["status"] == "unsupported");
      continue;
    }
    for (const int grid : {10, 33}) CHECK(error_of(solve(wall, method, {{"grid", grid}})) < 1e-12);
  }
}

TEST_CASE("piecewise coefficients and sources keep second order") {
  const std::string domain = GENERATE("x = [0, 1]\ny = [0, 1]", "disk = {center = [0.4, 0], radius = 0.7}");
  const std::string layered =
      "equation = '-diff(k*u_x, x) - diff(k*u_y, y) = exact'\nexact = 'sin(3*(x - 0.37))/k*cos(y) + "
      "exp(y)'\n[definitions]\nk = 'where(x < 0.37, 1, 7)'\n[domain]\n" +
      domain + "\n[boundary]\nall = 'u = exact'";
  if (domain.starts_with('x')) CHECK(observed_order(layered, "fdm", 33) > 1.8);
  CHECK(observed_order(layered, "fem", 17) > 2.6);
  const std::string outside =
      "equation = 'where(x < 0.4, 1, 5)*u_xx + u = exact'\nexact = 'sin(3*x)'" + interval + "all = 'u = exact'";
  for (const char* method : {"fdm", "fem"}) CHECK(observed_order(outside, method, 21) > 1.8);
}

TEST_CASE("a thin boundary layer does not make the solution oscillate") {
  const std::string flow = GENERATE("u_x - 1e-5*u_xx = 0", "1e-5*u_xx = u_x", "diff(u - 1e-5*u_x, x) = 0");
  std::vector<std::vector<double>> points;
  for (int i = 0; i <= 85; ++i) points.push_back({i / 100.0});
  for (const char* method : {"fdm", "fem"}) {
    const Json record =
        solve("equation = '" + flow + "'\nexact = 'exp((x - 1)/1e-5)'" + interval + "left = 'u = 0'\nright = 'u = 1'",
              method, {{"grid", 41}}, 0, points);
    for (const double value : probed(record, "u")) CHECK_THAT(value, WithinAbs(0, 2e-3));
  }
}

TEST_CASE("a classical solver that cannot succeed fails, and gives no field") {
  const std::string method = GENERATE("fdm", "fem", "spectral");
  const Json bratu = solve("equation = 'u_xx + 10*exp(u) = 0'" + interval + "all = 'u = 0'", method);
  CHECK(bratu["status"] == "failed");
  CHECK_THAT(bratu["message"].get<std::string>(), ContainsSubstring("stalled"));
  // No check covers a system, and this one leaves a constant free.
  const Json singular = solve("unknowns = ['u', 'v']\nequation = ['diff((2 + sin(x))*u_x, x) = v', 'v_xx = 0']" +
                                  interval + "all = ['u_x = 0', 'v = 0']",
                              method);
  CHECK(singular["status"] == "failed");
  CHECK_THAT(singular["message"].get<std::string>(), ContainsSubstring("singular"));
}

TEST_CASE("every given slope enters the flux through a side") {
  const std::string rod = "\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\n";
  const std::string problem =
      GENERATE_COPY("equation = 'u_t - u_xx - u_xxt = exact'\ninitial = 'u = exact'\nexact = 'sin(3*x + t)'" + rod +
                        "all = 'u_n = exact'",
                    "unknowns = ['u', 'v']\nequation = ['u_t + v_xx = exact', 'v_t - u_xx = exact']\ninitial = ['u = "
                    "exact', 'v = exact']\nexact = {u = 'sin(3*x + t)', v = 'cos(2*x - t)'}" +
                        rod + "all = ['u_n = exact', 'v_n = exact']",
                    "unknowns = ['u', 'v']\nequation = ['u - u_xx - v_xx/2 = exact', 'v - v_xx = exact']\nexact = {u = "
                    "'sin(3*x)', v = 'exp(2*x)'}" +
                        interval + "all = ['u_n = exact', 'v_n = exact']");
  CAPTURE(problem);
  CHECK(observed_order(problem, "fem", 33, {{"degree", 1}}) > 1.8);
}

TEST_CASE("Newton's method finds a start where a zero one is singular") {
  const std::string problem =
      GENERATE("equation = 'u_xx = 0'\nexact = '900 + 5.67e-8*(900^4 - 300^4)*(1 - x)/50'" + interval +
                   "left = 'u_n = exact'\nright = '50*u_n + 5.67e-8*(u^4 - 300^4) = 0'",
               "equation = 'diff(u_x^3, x) = exact'\nexact = 'exp(x)'" + interval + "all = 'u = exact'");
  CAPTURE(problem);
  for (const char* method : {"fdm", "fem", "spectral"}) CHECK(error_of(solve(problem, method)) < 1e-3);
}

TEST_CASE("large grids solve the same equations as small ones, whatever the solver") {
  const std::string k = GENERATE("1", "1 + x*y", "where(x < 0.5, 1, 1000)");
  const std::string rest = GENERATE("", " + 40*u_x", " - 150*u");
  const std::string top = GENERATE("u", "u_n");
  const std::string problem = fmt::format(
      "equation = '-diff(k*u_x, x) - diff(k*u_y, y){} = exact'\nexact = 'sin(3*(x - 0.5))/k*cos(2*y) + "
      "y'\n[definitions]\nk = '{}'\n"
      "[domain]\nx = [0, 1]\ny = [0, 0.3]\n[boundary]\ntop = '{} = exact'\nall = 'u = exact'",
      rest, k, top);
  CAPTURE(problem);
  CHECK(observed_order(problem, "fdm", 49) > 1.7);  // from factors to multigrid
  CHECK(observed_order(problem, "fem", 25) > 2.7);
}

TEST_CASE("a record says when rounding dominates") {
  CHECK(solve("biharmonic", "fem", {{"grid", 9}})["caveats"].empty());
  const std::string beam =
      "equation = 'u_xxxx = exact'\nexact = 'sin(3*x)'" + interval + "all = ['u = exact', 'u_x = exact']";
  for (const auto& [method, settings] : {std::pair("fem", Json{{"grid", 300}}),
                                         {"fem", Json{{"grid", 400}}},
                                         {"fem", Json{{"grid", 800}}},
                                         {"fdm", Json{{"grid", 2500}, {"order", 4}}}}) {
    const Json record = solve(beam, method, settings);
    CAPTURE(record["error"], record["rounding"], record["message"]);
    CHECK(record["caveats"] == Json{"rounding"});
  }
}

TEST_CASE("units change no method's relative error") {
  const std::string method = GENERATE(from_range(harness::built_in_methods()));
  const auto error_in = [&](double length, double size) {
    const std::string text = fmt::format(
        "equation = '-lap(u) = exact'\nexact = '{1}*sin(2*x/{0})*exp(y/{0})'\n[domain]\nx = [0, {0}]\ny = [0, "
        "{0}]\n[boundary]\ntop = 'u_n = exact'\nall = 'u = exact'",
        length, size);
    const bool neural = harness::find_method(method).info().seeded;
    return error_of(solve(
        text, method, neural ? Json{{"steps", 25}, {"lbfgs_steps", 0}, {"grid", 12}, {"width", 12}} : Json::object()));
  };
  CAPTURE(method);
  const double plain = std::max(1e-8, error_in(1, 1));
  for (const auto& [length, size] : {std::pair(1e6, 1.0), {1e-6, 1.0}, {1.0, 1e6}, {1.0, 1e-6}})
    CHECK_THAT(std::max(1e-8, error_in(length, size)), WithinRel(plain, 0.2));
}
