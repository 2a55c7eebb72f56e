#include "problems/symbolic/calculus.hpp"
#include "solvers/neural/sampling.hpp"
#include "solvers/neural/trial.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::neural;
using namespace pdetrial::tests;

TEST_CASE("built-in conditions hold for any network") {
  const auto [name, built_in] = GENERATE(table<std::string, int>({{"heat", 3},
                                                                  {"wave", 4},
                                                                  {"biharmonic", 8},
                                                                  {"plate-left", 4},
                                                                  {"kovasznay", 8},
                                                                  {"cavity", 4},
                                                                  {"l-shape", 0}}));
  const Conditions conditions =
      GENERATE(Conditions::linear_in_time, Conditions::exponential_in_time, Conditions::sigmoid_in_time);
  CAPTURE(name);
  const Problem problem = problems::load_case(name).problem;
  const Trial trial = make_trial(problem, problems::Scales(problem), conditions);
  CHECK(std::ranges::count(trial.built_in, true) == built_in);
  const Expr any = substitute(with_unknowns(trial.functions()[0], {exp(Expr::axis(0) - 0.7 * Expr::axis(1))}),
                              {{trained_scalar(0), 0.4}});
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    const auto& [side, residual] = problem.conditions[i];
    if (trial.built_in[i])
      CHECK(
          evaluate(with_unknowns(residual, {any}), rule(problems::Region(problem.domain, side), {.per_axis = 9}).points)
              .norm() < 1e-11);
  }
}

TEST_CASE("rough or clashing data are not built in") {
  const auto built_in = [](const std::string& initial, const std::string& sides) {
    const Problem problem =
        case_from(
            fmt::format(
                "equation = 'u_t = u_xx'\ninitial = 'u = {}'\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\nall = '{}'",
                initial, sides))
            .problem;
    return make_trial(problem, problems::Scales(problem), Conditions::linear_in_time).built_in;
  };
  CHECK(built_in("1", "u = 0") == std::vector{true, true, false});
  CHECK(built_in("min(x, 1 - x)", "u = 0") == std::vector{true, true, false});
  CHECK(built_in("x*(1 - x)", "periodic") == std::vector{false});
  CHECK(built_in("cos(2*pi*x)", "periodic") == std::vector{true});
}

TEST_CASE("samplers stay where they are asked to") {
  const problems::Domain domain = problems::load_case(GENERATE("heat", "l-shape", "poisson-3d")).problem.domain;
  Random random(1);
  for (const Sampler sampler : {random_points, grid_points, split_grid_points, jittered_grid_points, gauss_points}) {
    for (int side = Request::inside; side < std::ssize(domain.sides); ++side) {
      const Matrix points = sampler({domain, side, 400, random}).points;
      CHECK(points.rows() > 100);
      CHECK(std::ssize(rows_inside(domain, points)) == points.rows());
      if (side != Request::inside) CHECK(rows_inside(domain, points, -1e-9).empty());
    }
  }
}

TEST_CASE("nangs splits its mesh into interior, boundary and initial points") {
  CHECK(solve("heat", "nangs", {{"grid", 25}, {"steps", 1}})["points"] ==
        Json{{"interior", 23 * 24}, {"boundary", 50}, {"initial", 25}});
  const Json record = solve("heat", "pydens", {{"grid", 25}, {"epochs", 2}});
  CHECK(record["steps"] == 10);
  CHECK(record["residual_evaluations"] == 2 * 625);
}

TEST_CASE("a seed gives the same numbers every time") {
  const std::string method = GENERATE("pydens", "neurodiffeq", "nangs", "gauss-newton", "pinn-rar", "dgm");
  const Json settings{{"steps", 30}, {"lbfgs_steps", 3}};
  const Json first = solve("wave", method, settings, 5);
  const Json again = solve("wave", method, settings, 5);
  CHECK(first["error"] == again["error"]);
  CHECK(first["loss"] == again["loss"]);
  CHECK(error_of(first) != error_of(solve("wave", method, settings, 6)));
}

TEST_CASE("both engines train to the same result") {
  const std::string optimizer = GENERATE("adam", "sgd", "lbfgs", "gauss-newton");
  Json settings{{"optimizer", optimizer}, {"steps", 6}, {"precision", "float64"}, {"grid", 6}, {"width", 7}};
  const double fused = error_of(solve("heat", "pydens", settings));
  settings["engine"] = "torch";
  CHECK_THAT(error_of(solve("heat", "pydens", settings)), WithinRel(fused, 1e-7));
}

TEST_CASE("every optimiser lowers the error") {
  const auto [optimizer, steps, bound] = GENERATE(table<std::string, int, double>(
      {{"sgd", 4000, 0.1}, {"adam", 3000, 3e-3}, {"lbfgs", 500, 1e-3}, {"gauss-newton", 60, 1e-5}}));
  CAPTURE(optimizer);
  CHECK(error_of(solve("poisson-sine", "neurodiffeq",
                       {{"optimizer", optimizer}, {"steps", steps}, {"layers", 2}, {"width", 16}, {"grid", 16}})) <
        bound);
}

TEST_CASE("the methods reach their stated errors with defaults") {
  const auto [method, bound] = GENERATE(table<std::string, double>({{"spectral", 1e-11},
                                                                    {"random-features", 1e-7},
                                                                    {"gauss-newton", 1e-6},
                                                                    {"pinn", 1e-2},
                                                                    {"pinn-rar", 1e-2},
                                                                    {"dgm", 5e-2},
                                                                    {"deep-ritz", 5e-2}}));
  CHECK(error_of(solve("poisson-sine", method)) < bound);
}

TEST_CASE("meshfree reaches eleven digits from boundary data alone") {
  const Json record = solve("biharmonic", "meshfree", {{"grid", 20}});
  CHECK(error_of(record, "l2") < 1e-11);
  CHECK(error_of(record, "lift") > 1e-6);
  CHECK(record["caveats"].empty());
  CHECK(error_of(solve("plate-left", "meshfree", {{"grid", 16}})) < 1e-5);  // a clamping multiplier would be 71% off
  CHECK(error_of(solve("biharmonic", "meshfree", {{"grid", 12}, {"norm", 3}, {"steps", 80}})) < 1e-5);
}

TEST_CASE("runs with nothing to learn are marked") {
  const Json few{{"steps", 2}};
  CHECK(solve("poisson", "neurodiffeq", few)["caveats"].back() == "lift");
  CHECK(solve("navier-stokes", "meshfree", few)["caveats"].back() == "constant");
  const Json given = solve("biharmonic", "meshfree", {{"steps", 2}, {"lift", "exact"}});
  CHECK(given["label"] == "meshfree (exact lift)");
  CHECK(given["caveats"].back() == "lift");
  CHECK(solve("poisson", "nangs", few)["error"]["lift"].is_null());
}

TEST_CASE("training that goes wrong says so") {
  CHECK(solve("heat", "nangs", {{"optimizer", "sgd"}, {"learning_rate", 1e6}})["status"] == "diverged");
  const Json overfitted = solve("helmholtz", "gauss-newton", {{"grid", 4}});
  CHECK(overfitted["termination"] != "converged");
  CHECK_THAT(overfitted["message"].get<std::string>(), ContainsSubstring("between them"));
  const Json impossible = solve("equation = 'u_xx + 10*exp(u) = 0'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'",
                                "gauss-newton", {{"width", 6}});
  CHECK(impossible["termination"] != "converged");
  CHECK(impossible["caveats"] == Json{"unconverged", "unresolved"});  // no reference exists either
}

TEST_CASE("max_seconds takes the place of the step budget") {
  const Json record = solve("heat", "pinn", {{"max_seconds", 0.2}});
  CHECK(record["status"] == "ok");
  CHECK_FALSE(record["options"].contains("steps"));
  CHECK(record["steps"] > 0);
}
