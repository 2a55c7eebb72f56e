#include <omp.h>

#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/parser.hpp"
#include "solvers/neural/network_solution.hpp"
#include "solvers/neural/objective.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::neural;
using namespace pdetrial::tests;

namespace {

/// A loss with its engine, at a seeded point of weight space. Sizes are no multiple of any vector length.
struct Fixture {
  Fixture(const std::string& name, Conditions conditions, Activation activation, int width)
      : problem(problems::load_case(name).problem),
        scales(problem),
        trial(make_trial(problem, scales, conditions)),
        network{problem.domain.axes, 3, width, problem.unknown_count(), activation},
        terms(residual_terms(
            {problem, scales, trial, solvers::Options({solvers::Option::positive("penalty", 3.0, "")}, {})})) {
    Random random(7);
    weights = glorot_weights(network, random);
    weights.conservativeResizeLike(Vector::Constant(weights.size() + trial.scalars, 0.3));
  }

  [[nodiscard]] std::unique_ptr<Objective> objective(Engine& engine, int points, bool reuse = true) const {
    auto result = std::make_unique<Objective>(terms, trial, network, engine, reuse);
    Random random(8);
    for (int i = 0; i < result->terms(); ++i)
      result->set_points(i, random_points({problem.domain, terms[i].side, i == 0 ? points : 5, random}));
    return result;
  }

  Problem problem;
  problems::Scales scales;
  Trial trial;
  Network network;
  std::vector<Term> terms;
  Vector weights;
};

double difference(const Matrix& a, const Matrix& b) {
  return (a - b).lpNorm<Eigen::Infinity>() / b.lpNorm<Eigen::Infinity>();
}

}  // namespace

TEST_CASE("the fused engine agrees with autograd on every vector target") {
  const auto [name, conditions] = GENERATE(table<std::string, Conditions>({{"heat", Conditions::sigmoid_in_time},
                                                                           {"wave", Conditions::penalised},
                                                                           {"wave", Conditions::exponential_in_time},
                                                                           {"poisson-3d", Conditions::linear_in_time},
                                                                           {"advection", Conditions::penalised},
                                                                           {"biharmonic", Conditions::linear_in_time},
                                                                           {"von-karman", Conditions::penalised},
                                                                           {"kovasznay", Conditions::linear_in_time}}));
  const auto [activation, width] =
      GENERATE(table<Activation, int>({{Activation::tanh, 37}, {Activation::sigmoid, 11}, {Activation::sine, 3}}));
  CAPTURE(name, conditions, activation);
  const Fixture fixture(name, conditions, activation, width);
  const auto torch = make_torch_engine(fixture.network, Precision::float64);
  Vector expected;
  const double loss = fixture.objective(*torch, 131)->value_and_gradient(fixture.weights, expected);
  Matrix rows;
  const Vector residuals = fixture.objective(*torch, 3)->residuals_and_jacobian(fixture.weights, rows);

  REQUIRE(!vector_targets().empty());
  for (const std::string& target : vector_targets()) {
    for (const auto& [precision, tolerance] : {std::pair(Precision::float64, 1e-10), {Precision::float32, 1e-3}}) {
      CAPTURE(target, precision);
      const auto fused = make_fused_engine(fixture.network, precision, target);
      Vector gradient;
      CHECK_THAT(fixture.objective(*fused, 131, false)->value_and_gradient(fixture.weights, gradient),
                 WithinRel(loss, tolerance));
      CHECK(difference(gradient, expected) < tolerance);
      Matrix jacobian;
      CHECK(difference(fixture.objective(*fused, 3)->residuals_and_jacobian(fixture.weights, jacobian), residuals) <
            tolerance);
      CHECK(difference(jacobian, rows) < tolerance);
    }
  }
}

TEST_CASE("gradient and Jacobian agree with each other and with differences, on any number of threads") {
  const auto [name, conditions] =
      GENERATE(table<std::string, Conditions>({{"wave", Conditions::sigmoid_in_time},
                                               {"reaction-diffusion", Conditions::sigmoid_in_time},
                                               {"navier-stokes", Conditions::penalised}}));
  const int before = omp_get_max_threads();
  omp_set_num_threads(GENERATE(1, 3));
  const Fixture fixture(name, conditions, Activation::tanh, 70);
  const auto engine = make_fused_engine(fixture.network, Precision::float64);
  const auto objective = fixture.objective(*engine, 83);
  Vector gradient;
  Matrix jacobian;
  const double loss = objective->value_and_gradient(fixture.weights, gradient);
  const Vector residuals = objective->residuals_and_jacobian(fixture.weights, jacobian);
  CHECK_THAT(residuals.squaredNorm(), WithinRel(loss, 1e-12));
  CHECK(difference(2 * jacobian * residuals, gradient) < 1e-11);
  const Vector step = 1e-6 * fixture.weights.array().cos();
  CHECK_THAT((objective->value(fixture.weights + step) - objective->value(fixture.weights - step)) / 2,
             WithinRel(gradient.dot(step), 1e-6));
  omp_set_num_threads(before);
}

TEST_CASE("channels are the derivatives of the network written out as an expression") {
  const std::string name = GENERATE("kovasznay", "advection", "steel");
  const Problem problem =
      problems::load_case(name == "steel" ? (source_folder / "tests/cases/solve/steel-bar-si-units.toml").string()
                                          : name)
          .problem;
  const Network network{problem.domain.axes, 2, 3, 1, Activation::tanh};
  Random random(3);
  const Vector weights = glorot_weights(network, random);
  std::vector<Expr> values;
  for (int i = 0; const problems::Axis& axis : network.axes) {
    const Expr scaled = 2 * (Expr::axis(i++) - axis.lower) / axis.length() - 1;
    if (axis.periodic) values.push_back(Expr::apply(problems::Op::cos, {std::numbers::pi * scaled}));
    values.push_back(axis.periodic ? Expr::apply(problems::Op::sin, {std::numbers::pi * scaled}) : scaled);
  }
  for (int layer = 0; layer <= network.layers; ++layer) {
    std::vector<Expr> next;
    for (Index unit = 0; unit < network.fan_out(layer); ++unit) {
      Expr sum = weights[network.first_bias(layer) + unit];
      for (Index i = 0; i < std::ssize(values); ++i)
        sum += weights[network.first_weight(layer) + i * network.fan_out(layer) + unit] * values[i];
      next.push_back(layer < network.layers ? Expr::apply(problems::Op::tanh, {sum}) : sum);
    }
    values = next;
  }
  const Trial bare{.forms = {{0, 1}}, .built_in = {}};
  const Matrix points = random_points({problem.domain, Request::inside, 9, random}).points;
  const NetworkSolution solution(network, bare, weights, {}, {});
  for (const Derivative& derivative :
       std::vector<Derivative>{{}, {1}, {0, 1}, {0, 0, 0}, {0, 0, 0, 0}, {0, 0, 1, 1}, {0, 1, 1, 1}}) {
    CHECK(difference(solution.evaluate(points, {Expr::jet(0, derivative)}),
                     evaluate(differentiate(values[0], derivative), points)) < 1e-11);
  }

  // Two second derivatives in one combination share a channel, and still give that combination.
  const Expr wave = 3 * Expr::jet(0, {0, 0}) - 1e7 * Expr::jet(0, {1, 1});
  CHECK(compose({wave}, bare, network).channels.size() == 4);
  CHECK(difference(solution.evaluate(points, {wave}), evaluate(with_unknowns(wave, values), points)) < 1e-11);
}

TEST_CASE("derivatives that share channels give what they give one by one") {
  const auto [text, channels] = GENERATE(table<std::string, int>({{"u_t + 3*u_x", 2},
                                                                  {"u_t - 0.3*u_xx", 3},
                                                                  {"u_t + u*u_x - 0.01*u_xx", 3},
                                                                  {"u_t - lap(u) + u^3", 4},
                                                                  {"u_t + u*u_x + u_xxx", 4},
                                                                  {"u_tt + 2*u_xxxx", 6},
                                                                  {"exp(x)*lap(u)", 4},
                                                                  {"u_xx + 2*u_xy + 1e-9*u_yy", 4},
                                                                  {"lap(lap(u))", 9},
                                                                  {"lap(lap(u)) - u_y*lap(u_x) + u_x*lap(u_y)", 9},
                                                                  {"lap(lap(u)) + u_xx*u_yy - u_xy^2", 9},
                                                                  {"lap(u) + where(u_xx < 0, 1, 2)", 5},
                                                                  {"x*u_xx + y*u_yy", 5}}));
  CAPTURE(text);
  const Expr e = expand(problems::parse_expression(
      text, {.axes = {"x", "y", "t"}, .names = {{"u", [] { return Expr::jet(0); }}}, .normal = {}}));
  const bool periodic = GENERATE(false, true);
  const Network network{
      {{"x", -1, 2, periodic}, {"y", 0, 0.7}, {"t", 0, 5}}, 3, 7, 1, GENERATE(Activation::tanh, Activation::sine)};
  const Expr x = Expr::axis(0);
  const Trial trial{.forms = {{x * Expr::axis(2), exp(x * Expr::axis(1)) * (1 + Expr::axis(2))}}, .built_in = {}};
  CHECK(compose({e}, trial, network).channels.size() == channels);
  Random random(5);
  const NetworkSolution solution(network, trial, glorot_weights(network, random), {}, {});
  const Matrix points = Matrix::NullaryExpr(9, 3, [&] { return random.uniform(0, 0.7); });
  const std::vector<Expr> jets = jets_of(e);
  CHECK(difference(solution.evaluate(points, {e}), evaluate(e, points, jets, solution.evaluate(points, jets))) < 1e-11);
}

TEST_CASE("units are right to rounding at any size of input, and pass on what is not a number") {
  const Activation activation = GENERATE(Activation::tanh, Activation::sigmoid);
  const Network network{{{"x", -1, 1}}, 1, 1, 1, activation};
  const NetworkSolution unit(network, {.forms = {{0, 1}}, .built_in = {}}, Eigen::Vector4d(1, 0, 1, 0), {}, {});
  const Vector inputs = Vector::LinSpaced(4001, -12, 12).array().sinh();
  const Vector expected =
      activation == Activation::tanh ? Vector(inputs.array().tanh()) : Vector(0.5 + 0.5 * (inputs / 2).array().tanh());
  CHECK(difference(unit.evaluate(inputs, {Expr::jet(0)}), expected) < 1e-15);
  CHECK(std::isnan(unit.evaluate(Matrix{{NAN}}, {Expr::jet(0)})(0, 0)));
}
