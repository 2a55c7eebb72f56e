// Kinds of problems that need more than the plain discretisation. Each file's first line has its answer.
#include <numbers>

#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

std::string baseline(const std::string& name) { return source_folder / "tests/cases/baselines" / (name + ".toml"); }

}  // namespace

TEST_CASE("sound problems have their known values") {
  struct Known {
    std::string name;
    std::vector<std::string> methods;
    std::vector<double> point;
    int unknown;
    double value;
    Settings settings{};
  };
  const std::vector<std::string> all{"fdm", "fem", "spectral"};
  const Known known =
      GENERATE_COPY(values<Known>({{"axis", all, {0.5}, 0, 0.75},
                                   {"particle-unit", all, {1, 1}, 0, 29600},
                                   {"darcy", all, {0.25}, 0, -2.221441},
                                   {"darcy", all, {0.25}, 1, 0.707107},
                                   {"p-laplace", {"fdm", "fem"}, {0.25}, 0, 0.179520},
                                   {"lane-emden", all, {0}, 0, 6.8968},
                                   {"cahn-hilliard", all, {0.1, 2}, 0, 0.6089, {{"tolerance", 1e-3}}},
                                   {"kdv-soliton", {"spectral"}, {4, 2}, 0, 2},
                                   {"kdv-soliton", {"fdm", "fem"}, {4, 2}, 0, 2, {{"grid", 257.0}}},
                                   {"sod", {"fdm", "fem"}, {0.6, 0.2}, 0, 0.42632, {{"grid", 129.0}}},
                                   {"sod", {"fdm", "fem"}, {0.77, 0.2}, 0, 0.26557, {{"grid", 129.0}}},
                                   {"sod", {"fdm", "fem"}, {0.9, 0.2}, 0, 0.125, {{"grid", 129.0}}},
                                   {"stefan", {"fdm", "fem"}, {0.3, 1}, 0, 0.499},
                                   {"american", {"fdm"}, {50, 1}, 0, 5.1140},
                                   {"american", {"fdm"}, {30, 1}, 0, 20},
                                   {"fdm-locking", {"fem"}, {0.5, 0.25}, 0, std::numbers::pi, {{"tolerance", 1e-3}}},
                                   {"call-terminal", all, {50, 0}, 0, 6.8766, {{"tolerance", 1e-3}}},
                                   {"robertson", all, {40}, 1, 9.1855e-6},
                                   {"robertson", all, {40}, 2, 0.284164}}));
  for (const std::string& method : known.methods) {
    CAPTURE(known.name, method);
    CHECK_THAT(
        unknown_at(*solve_unscored(baseline(known.name), method, known.settings).solution, known.point, known.unknown),
        WithinRel(known.value, 0.01));
  }
}

TEST_CASE("mixed systems, axes and degenerate equations converge in the plane") {
  const std::string square = "\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\n";
  const std::string problem = GENERATE_COPY(
      "unknowns = ['a', 'b', 'p']\nequation = ['a + (1 + x)*p_x = 0', 'b + (1 + x)*p_y = 0', 'a_x + b_y = exact']\n"
      "exact = {p = 'sin(x + 2*y)', a = '-(1 + x)*cos(x + 2*y)', b = '-2*(1 + x)*cos(x + 2*y)'}" +
          square + "left = 'a = exact'\nall = 'p = exact'",
      "equation = 'diff(x*u_x, x)/x + u_yy = exact'\nexact = 'cos(2*x)*exp(y)'" + square +
          "left = 'u_x = 0'\nall = 'u = exact'",
      "equation = 'diff(g*u_x, x) + diff(g*u_y, y) = exact'\nexact = 'sin(pi*x)*sin(pi*y)'\n[definitions]\ng = 'u_x^2 "
      "+ u_y^2'" +
          square + "all = 'u = 0'");
  CAPTURE(problem);
  CHECK(error_of(solve(problem, "fem", {{"grid", 17}, {"degree", 3}})) < 1e-3);
}

TEST_CASE("elements have order degree + 1 at third order, with either kind of end") {
  const std::string right = GENERATE("['u = exact', 'u_x = exact']", "['u_x = exact', 'u_xx = exact']");
  const std::string problem =
      "equation = 'u_t + u*u_x + (1 + x)*u_xxx = exact'\ninitial = 'u = exact'\nexact = 'sin(3*x + t)'\n[domain]\nx = "
      "[0, 1]\nt = [0, 1]\n[boundary]\nleft = 'u = exact'\nright = " +
      right;
  for (const int degree : {3, 4})
    CHECK_THAT(observed_order(problem, "fem", 5, {{"degree", degree}, {"time_steps", 1000}}),
               WithinAbs(degree + 1, 0.3));
}

TEST_CASE("a body takes up all of its latent heat, however narrow the melting range") {
  // A unit flux for a unit of time. By t = 30 the rod is even, at the temperature that holds that heat.
  const auto [capacity, final_value] =
      GENERATE(table<std::string, double>({{"1 + where(0.2 < u < 0.2001, 5000, 0)", 0.5},
                                           {"where(u < 0.1, 1, where(u > 0.101, 2, 400))", 0.351},
                                           {"where(u > 0.5, 4*u, 1)", std::sqrt(0.5)}}));
  const std::string problem = "equation = '(" + capacity +
                              ")*u_t = u_xx'\ninitial = 'u = 0'\n[domain]\nx = [0, 1]\nt = [0, 30]\n[boundary]\nleft = "
                              "'u_n = where(t < 1, 1, 0)'\nright = 'u_n = 0'";
  for (const char* method : {"fdm", "fem"}) {
    CAPTURE(capacity, method);
    CHECK_THAT(unknown_at(*solve_unscored(problem, method).solution, {0.4, 30}), WithinRel(final_value, 1e-4));
  }
}

TEST_CASE("water freezes as Neumann's solution says, in its own units") {
  // Both phases have the diffusivity 1e-6. The front is at 2 s sqrt(1e-6 t), and the Stefan condition gives s.
  const std::string problem =
      "equation = 'u_xx = (1e6 + where(272.99 < u < 273.01, 7.5e9, 0))*u_t'\ninitial = 'u = 280'\n[domain]\nx = [0, "
      "0.2]\nt = [0, 1000]\n[boundary]\nleft = 'u = 250'\nright = 'u = 280'";
  double s = 0.2;
  for (int i = 0; i < 100; ++i)
    s = (3 * s + std::exp(-s * s) / std::sqrt(std::numbers::pi) * (23 / std::erf(s) - 7 / std::erfc(s)) / 150) / 4;
  const double drop = 23 * std::erf(0.008 / (2 * std::sqrt(1e-3))) / std::erf(s);
  for (const char* method : {"fdm", "fem"})
    CHECK_THAT(unknown_at(*solve_unscored(problem, method, {{"grid", 257.0}}).solution, {0.008, 1000}) - 250,
               WithinRel(drop, 0.02));
}

TEST_CASE("every method takes a terminal condition, and equations in time alone") {
  const std::string problem = GENERATE(
      "equation = 'u_t + diff((1 + t)*u_x, x) = exact'\nterminal = 'u = exact'\nexact = 'sin(3*x + t)'\n[domain]\nx = "
      "[0, 1]\nt = [1, 2]\n[boundary]\nall = 'u = exact'",
      "equation = 'u_tt + u_t/2 + u = exact'\nterminal = ['u = exact', 'u_t = exact']\nexact = "
      "'exp(sin(t))'\n[domain]\nt = [0, 2]",
      "unknowns = ['u', 'v']\nequation = ['u_t = v', 'v_t = -u']\ninitial = ['u = 0', 'v = 1']\nexact = {u = 'sin(t)', "
      "v = 'cos(t)'}\n[domain]\nt = [0, 3]");
  for (const auto& [method, settings] : {std::pair("fdm", Json::object()),
                                         {"fem", Json{{"grid", 33}}},
                                         {"spectral", Json{{"tolerance", 1e-6}}},
                                         {"gauss-newton", Json{{"steps", 30}}},
                                         {"random-features", Json::object()}}) {
    CAPTURE(problem, method);
    CHECK(error_of(solve(problem, method, settings)) < 1e-3);
  }
}

TEST_CASE("a terminal problem keeps its own time in references, derivatives and stored solutions") {
  const Workspace here;
  here.write("p.toml", "equation = 'u_t = u'\nterminal = 'u = 1'\n[domain]\nt = [1, 3]");
  const Json record = Json::parse(here.must("solve p.toml --method fdm --probe 2 --out o --json"));
  CHECK(error_of(record) < 2e-6);
  CHECK_THAT(record["probes"][0]["values"]["u_t"].get<double>(), WithinRel(std::exp(-1), 1e-5));
  here.write("points.csv", "t\n2\n");
  CHECK_THAT(here.must("eval o/runs/*.json --points points.csv"), ContainsSubstring("2,0.36787"));

  here.write("p.toml",
             "equation = 'u_t = u_xx'\nterminal = 'u = sin(pi*x)'\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\nall = "
             "'u = 0'");
  CHECK_THAT(here.refusal("check p.toml"), ContainsSubstring("with a terminal condition"));
}

TEST_CASE("an outside method is not handed a problem in time alone unless it asks") {
  const Workspace here;
  here.write("p.toml", "equation = 'u_t = -u'\ninitial = 'u = 1'\nexact = 'exp(-t)'\n[domain]\nt = [0, 1]");
  here.must("new method m --from python");
  CHECK(error_of(Json::parse(here.must("solve p.toml --method ./m --set steps=300 --json"))) < 0.02);
  here.write("m/method.py", std::regex_replace(text_in(here / "m/method.py"), std::regex("\"ordinary\", "), ""));
  CHECK(Json::parse(here.run("solve p.toml --method ./m --json").output)["status"] == "unsupported");
}
