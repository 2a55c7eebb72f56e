#include <random>

#include "tests/support/support.hpp"

using namespace pdetrial::tests;

TEST_CASE("the five-point stencil has its known errors on the survey's Poisson problem") {
  const auto [grid, mse] =
      GENERATE(table<int, double>({{25, 3.2633e-7}, {50, 1.9565e-8}, {75, 3.8123e-9}, {100, 1.1981e-9}}));
  CHECK_THAT(std::pow(error_of(solve("poisson", "fdm", {{"grid", grid}}), "nodal_rms"), 2), WithinRel(mse, 5e-5));
}

TEST_CASE("finite differences have their order") {
  const std::string problem =
      GENERATE("heat", "wave", "poisson-sine", "biharmonic", "plate-left", "plate-right", "kovasznay", "von-karman");
  CAPTURE(problem);
  CHECK_THAT(observed_order(problem, "fdm", 33), WithinAbs(2, 0.25));
  // On plate-left the h^4 error of the interior and the h^5 error of the sides cancel near grid 50, which distorts the
  // order between neighbouring grids until rounding takes over. So it is measured from well before to well after.
  const double coarse = problem == "plate-left" ? 25 : 97;
  const auto error_at = [&](double grid) { return error_of(solve(problem, "fdm", {{"grid", grid}, {"order", 4}})); };
  CHECK(std::log(error_at(coarse) / error_at(193)) / std::log(192 / (coarse - 1)) > 3.6);
}

TEST_CASE("elements have order degree + 1") {
  const int degree = GENERATE(1, 2, 3, 4);
  CAPTURE(degree);
  CHECK_THAT(observed_order("poisson-sine", "fem", 9, {{"degree", degree}}), WithinAbs(degree + 1, 0.12));
  CHECK(observed_order(source_folder / "tests/cases/solve/pipe-wall.toml", "fem", 17, {{"degree", degree}}) >
        degree + 0.6);
  if (degree < 3)
    CHECK(observed_order("poisson-3d", "fem", degree == 1 ? 11 : 6, {{"degree", degree}}) > degree + 0.75);
}

TEST_CASE("interior penalty elements have order degree + 1") {
  const std::string problem = GENERATE("biharmonic", "plate-left", "plate-right", "kovasznay", "von-karman");
  const int degree = GENERATE(3, 4);
  CAPTURE(problem, degree);
  // Cubics need a finer grid to resolve the convection of kovasznay.
  const int grid = degree == 4 ? 9 : problem == "kovasznay" ? 33 : 17;
  CHECK(observed_order(problem, "fem", grid, {{"degree", degree}}) > degree + 0.6);
}

TEST_CASE("plates on a disk converge, clamped or simply supported") {
  const std::string second = GENERATE("u_n", "u_nn");
  const std::string problem =
      "equation = 'lap(lap(u)) = exact'\nexact = 'sin(2*x + y)'\n[domain]\ndisk = {center = [0, 0], radius = "
      "1}\n[boundary]\nall = ['u = exact', '" +
      second + " = exact']";
  CHECK(observed_order(problem, "fem", 13, {{"degree", 3}}) > (second == "u_n" ? 3.3 : 1.8));
}

TEST_CASE("time stepping has its order, between the levels too") {
  const std::string problem = GENERATE("heat", "wave");
  const auto [method, settings, order] =
      GENERATE(table<std::string, Json, double>({{"fdm", {{"grid", 2001}}, 2},
                                                 {"fem", {{"grid", 2001}, {"degree", 1}}, 2},
                                                 {"fem", {{"grid", 65}, {"degree", 3}}, 4},
                                                 {"spectral", {{"grid", 25}}, 4}}));
  CAPTURE(problem, method);
  const auto error_with = [&](int steps) {
    Json all = settings;
    all["time_steps"] = steps;
    return error_of(solve(problem, method, all));
  };
  CHECK(std::log2(error_with(32) / error_with(64)) > order - 0.15);
}

TEST_CASE("the spectral error falls faster than any power") {
  CHECK(error_of(solve("helmholtz", "spectral", {{"grid", 25}})) <
        1e-5 * error_of(solve("helmholtz", "spectral", {{"grid", 13}})));
  CHECK(error_of(solve(source_folder / "tests/cases/solve/periodic-strip.toml", "spectral", {{"grid", 8}})) < 1e-12);
}

namespace {

/// A well-posed problem with a random operator, conditions, box and scale. Its solution is no polynomial.
std::string random_problem(int seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random()) / 4294967296.0;
  };
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const int time_order = seed % 3;
  const bool plane = time_order == 0 || one_in(3);
  const double length = std::pow(10, between(-3, 3));
  const double start = length * between(-2, 2);
  std::string operator_text = one_in(2) ? "-diff(k*u_x, x)*L^2" : "-k*u_xx*L^2";
  if (plane) operator_text += fmt::format(" - {:.3f}*diff(k*u_y, y)*L^2", between(0.5, 2));
  if (plane && one_in(2)) operator_text += " + 0.3*u_xy*L^2";
  if (one_in(2)) operator_text += fmt::format(" + {:.3f}*L*u_x", between(-2, 2));
  operator_text += fmt::format(" + {:.3f}*u{}", between(1, 3), one_in(3) ? " + u^3/U^2" : "");
  operator_text += std::array{"", " + T*u_t", " + T^2*u_tt"}[time_order];
  std::string text =
      fmt::format("equation = '{} = exact'\nexact = 'U*sin({:.3f}*s + {:.3f}){}{}'\n", operator_text, between(1.5, 3),
                  between(0, 6), plane ? "*exp(sin(y/L))" : "", time_order > 0 ? "*cos(2*t/T + 0.4)" : "");
  if (time_order > 0) text += time_order == 1 ? "initial = 'u = exact'\n" : "initial = ['u = exact', 'u_t = exact']\n";
  text += fmt::format("[parameters]\nL = {}\nT = {}\nU = {}\n", length, std::pow(10, between(-3, 3)),
                      std::pow(10, between(-4, 4)));
  text += fmt::format("[definitions]\ns = '(x - {0})/L'\nk = '1 + s^2/2'\n[domain]\nx = [{0}, {1}]\n", start,
                      start + length);
  if (plane) text += fmt::format("y = [0, {}]\n", length * between(0.6, 1.6));
  if (time_order > 0) text += "t = [0, 'T']\n";
  text += "[boundary]\n";
  for (int side = 0; side < (plane ? 4 : 2); ++side) {
    text += fmt::format("{} = '{} = exact'\n", std::array{"left", "right", "bottom", "top"}[side],
                        std::array{"u", "u_n", "L*u_n + 2*u"}[random() % 3]);
  }
  return text;
}

}  // namespace

TEST_CASE("random manufactured problems converge at the expected order") {
  const std::string problem = random_problem(GENERATE(range(0, 36)));
  CAPTURE(problem);
  const bool steady = problem.find("initial") == std::string::npos;
  CHECK(observed_order(problem, "fdm", 33) > 1.7);
  CHECK(observed_order(problem, "fem", 17, {{"degree", 1}}) > 1.8);
  // Data that change in time hold a Runge-Kutta scheme to the order of its stages, plus one.
  CHECK(observed_order(problem, "fem", 13, {{"degree", 2}}) > (steady ? 2.75 : 1.9));
}
