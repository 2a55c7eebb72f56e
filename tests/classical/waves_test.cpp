// The spectral method on periodic boxes.
#include <numbers>

#include "harness/scoring/computed_reference.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

/// At the final time, from an independent Fourier solver at two resolutions, with how well those agreed.
struct Published {
  std::string problem;
  double agreement;
  double largest_own_error;
  /// A point, and each unknown there.
  std::vector<std::pair<std::vector<double>, std::vector<double>>> values;
};

const std::vector<Published> on_a_line{{"allen-cahn-periodic",
                                        2e-11,
                                        1e-9,
                                        {{{0.05, 1}, {0.3646101038}},
                                         {{0.2, 1}, {0.9787721303}},
                                         {{0.49, 1}, {0.6438912230}},
                                         {{0.51, 1}, {-0.7159434932}},
                                         {{0.9, 1}, {-0.9999842155}}}},
                                       {"kdv",
                                        6e-10,
                                        1e-9,
                                        {{{-0.7, 1}, {-0.323413506}},
                                         {{-0.3, 1}, {0.046829595}},
                                         {{0.1, 1}, {1.667535371}},
                                         {{0.5, 1}, {-0.441630541}},
                                         {{0.8, 1}, {-0.501501382}}}},
                                       {"kuramoto-sivashinsky",
                                        4e-7,
                                        1e-8,
                                        {{{0.5, 1}, {-1.0062027}},
                                         {{1.7, 1}, {-1.4835427}},
                                         {{3, 1}, {0.0379879}},
                                         {{4.4, 1}, {-0.1469161}},
                                         {{5.5, 1}, {-0.8584902}}}}};
const std::vector<Published> in_the_plane{{"gray-scott",
                                           2e-6,
                                           1e-6,
                                           {{{0.1, 0, 2}, {0.404950, 0.264356}},
                                            {{0.3, -0.2, 2}, {0.587411, 0.140232}},
                                            {{-0.5, 0.4, 2}, {0.704520, 0.061825}}}},
                                          {"ginzburg-landau",
                                           2e-7,
                                           1e-6,
                                           {{{0.1, 0, 1}, {0.1954612, 0.8764600}},
                                            {{0.3, -0.2, 1}, {-0.3229759, -0.8500645}},
                                            {{-0.5, 0.4, 1}, {0.2267021, 0.8493234}}}}};

void check_against(const Published& published, const solvers::Solution& solution, double margin) {
  for (const auto& [point, values] : published.values) {
    CAPTURE(published.problem, point);
    for (int unknown = 0; unknown < std::ssize(values); ++unknown)
      CHECK_THAT(unknown_at(solution, point, unknown), WithinAbs(values[unknown], margin));
  }
}

void check_reference(const Published& published) {
  const auto reference = harness::compute_reference(case_named(published.problem).problem);
  REQUIRE(reference);
  CHECK(reference->error() <= published.largest_own_error);
  check_against(published, *reference->solution, 3 * published.agreement + reference->error());
}

std::string periodic(const std::string& text, const std::string& axes = "x = [0, '2*pi']") {
  return text + "\n[domain]\n" + axes + "\nt = [0, 1]\n[boundary]\nall = 'periodic'";
}

}  // namespace

TEST_CASE("the hard problems on a line have their published values") {
  check_reference(GENERATE(from_range(on_a_line)));
}

TEST_CASE("the hard problems in the plane have their published values", "[.][accuracy]") {
  check_reference(GENERATE(from_range(in_the_plane)));
}

TEST_CASE("the hard problems in the plane are near their published values at a loose tolerance") {
  const Published published = GENERATE(from_range(in_the_plane));
  check_against(published, *solve_unscored(published.problem, "spectral", {{"tolerance", 1e-3}}).solution, 5e-3);
}

TEST_CASE("waves meet a tolerance, whatever the axes, the forcing and the harmonics") {
  const std::string start = "\ninitial = 'u = exact'\n";
  const std::string problem = GENERATE_COPY(
      periodic("equation = 'u_t + u*u_x + u_xxx = exact'" + start + "exact = 'exp(sin(x - 3*t))'"),
      periodic("equation = 'u_t - 0.01*u_xx + u^3 = exact'" + start + "exact = 'cos(10*x) + t*sin(40*x)'"),
      periodic("equation = 'u_t - u_xxxxxx + u_x^2 = exact'" + start + "exact = 'sin(x)*(1 + abs(t - 0.4))'"),
      periodic("equation = '2*u_t + (2 + cos(x))*u_x = exact'" + start + "exact = '1e-6*sin(x)*cos(50*t)'"),
      periodic("equation = 'u_t - lap(u) + u*u_y = exact'" + start + "exact = 'sin(2*pi*x + t)*exp(cos(pi*y))'",
               "x = [0, 1]\ny = [1, 3]"),
      periodic("equation = 'u_t - lap(u) + u_z + u^2 = exact'" + start + "exact = 'sin(2*pi*(x - y + 2*z) + t)'",
               "x = [0, 1]\ny = [0, 1]\nz = [0, 1]"));
  for (const double tolerance : {1e-3, 1e-8}) {
    const Json record = solve(problem, "spectral", {{"tolerance", tolerance}});
    CAPTURE(problem, tolerance, record["message"]);
    CHECK_THAT(record["resolution"].get<std::string>(), ContainsSubstring("waves"));
    CHECK(error_of(record) <= 2 * tolerance);
  }
}

TEST_CASE("exponential steps have fourth order") {
  const std::string problem =
      periodic("equation = 'u_t + u*u_x - 0.1*u_xx = exact'\ninitial = 'u = exact'\nexact = 'sin(x - 3*t)'");
  const auto error_with = [&](int steps) {
    return error_of(solve(problem, "spectral", {{"grid", 17}, {"time_steps", steps}}));
  };
  CHECK_THAT(std::log2(error_with(64) / error_with(128)), WithinAbs(4, 0.2));
}

TEST_CASE("too few waves still conserve energy, since none folds back") {
  const auto outcome = solve_unscored(periodic("equation = 'u_t + 4*u*u_x = 0'\ninitial = 'u = sin(x)'"), "spectral",
                                      {{"grid", 33.0}, {"time_steps", 4000.0}});
  double mean_square = 0;
  for (int i = 0; i < 64; ++i)
    mean_square += std::pow(unknown_at(*outcome.solution, {i * std::numbers::pi / 32, 1}), 2) / 64;
  CHECK_THAT(mean_square, WithinAbs(0.5, 1e-6));
}

TEST_CASE("a solution by waves is stored and opens") {
  const Workspace here;
  here.write("points.csv", "x,t\n1,0.5\n");
  here.must("solve advection --method spectral --out o");
  CHECK_THAT(here.must("eval o/runs/*.json --points points.csv"), ContainsSubstring("-0.99060"));
}

TEST_CASE("a reaction that is too stiff for explicit steps is solved implicitly") {
  const std::string problem =
      periodic("equation = 'u_t - u_xx + 1e10*u^3 = exact'\ninitial = 'u = exact'\nexact = '2 + sin(x + t)'");
  for (const Json& settings : {Json::object(), Json{{"grid", 17}}, Json{{"grid", 17}, {"time_steps", 100}}})
    CHECK(error_of(solve(problem, "spectral", settings)) < 2e-6);
}

TEST_CASE("what is too small or too short to notice at first is not lost") {
  const std::string start = "\ninitial = 'u = exact'\n";
  const std::string logistic = "equation = 'u_t = 30*u*(1 - u)'" + start + "exact = '1/(1 + 1e10*exp(-30*t))'";
  const std::string problem = GENERATE_COPY(
      periodic(logistic), logistic + "\n[domain]\nt = [0, 1]",
      periodic("equation = 'u_t = -2*u_xx - u_xxxx/25'" + start + "exact = '1 + 1e-8*cos(4*x)*exp((32 - 256/25)*t)'"),
      periodic("equation = 'u_t - 1e-7*u_xx = exact'" + start + "exact = 'cos(x) + 0.01*t*cos(256*x)'"));
  CAPTURE(problem);
  CHECK(error_of(solve(problem, "spectral", {{"tolerance", 1e-5}})) < 2e-5);
}
