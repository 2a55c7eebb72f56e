#include <numbers>
#include <random>

#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/parser.hpp"
#include "tests/support/support.hpp"
#include "tools/cole_hopf.hpp"

using namespace pdetrial;
using namespace pdetrial::problems;
using namespace pdetrial::tests;
using std::numbers::pi;

namespace {

Expr parsed(const std::string& text) {
  return parse_expression(text, {.axes = {"x", "y"}, .names = {{"u", [] { return Expr::jet(0); }}}, .normal = {}});
}

double at(const Expr& e, double x, double y = 0) { return evaluate(e, Matrix{{x, y}})[0]; }

}  // namespace

TEST_CASE("expressions follow the usual precedence") {
  const auto [text, value] = GENERATE(table<std::string, double>({{"-2^2", -4},
                                                                  {"2^3^2", 512},
                                                                  {"2**-1", 0.5},
                                                                  {"1/2*x", 1.5},
                                                                  {"1 - 2 - x", -4},
                                                                  {"010", 10},
                                                                  {"1e-1*x", 0.3},
                                                                  {"max(x, 1) + min(x, 1)", 4},
                                                                  {"where(1 < x <= 3, 5, 6)", 5},
                                                                  {"where(x < 3 or x > 4, 5, 6)", 6},
                                                                  {"where(x >= 3 and x < 4, 5, 6)", 5},
                                                                  {"−x² × 2", -18},
                                                                  {"2⋅x – 1", 5},
                                                                  {"2²³", 8388608},
                                                                  {"x⁴ × 10⁻¹", 8.1},
                                                                  {"5e−1 + 1E+1", 10.5},
                                                                  {"np.log10(100) + np.arctan(0)", 2},
                                                                  {"np.cos(π)", -1}}));
  CAPTURE(text);
  CHECK_THAT(at(parsed(text), 3), WithinRel(value, 1e-15));
}

TEST_CASE("a bad expression is refused with its column and cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({{"2x", "write a product with '*'"},
                                                                       {"sin(x", "column 6"},
                                                                       {"1/0", "division by zero"},
                                                                       {"9^9^10", "not a finite number"},
                                                                       {"u_z", "not along an axis"},
                                                                       {"u_n", "boundary condition"},
                                                                       {"sinn(x)", "did you mean 'sin'"},
                                                                       {"x +", "expected a number"},
                                                                       {"atan2(x)", "takes 2"},
                                                                       {"ν*u", "plain letters"},
                                                                       {"∂u + 1", "plain letters"},
                                                                       {"u'' + 1", "u_xx"},
                                                                       {"u(x, 0)", "no arguments"},
                                                                       {"e^(-x)", "exp(...)"},
                                                                       {"2e - x", "write a product"},
                                                                       {"2e - 1", "write a product"},
                                                                       {"1.2.3", "not a number"},
                                                                       {"1,5", "expected an operator"}}));
  CHECK_THROWS_WITH(parsed(text), ContainsSubstring(cause));
}

TEST_CASE("expressions past the limits are refused") {
  const auto nested = [](const std::string& function, int depth, const std::string& core) {
    std::string text;
    for (int i = 0; i < depth; ++i) text += function + "(";
    return text + core + std::string(depth, ')');
  };
  CHECK_THROWS_WITH(parsed(nested("sin", 50'000, "x")), ContainsSubstring("nested more than"));
  CHECK_THROWS_WITH(parsed(nested("lap", 25, "u")), ContainsSubstring("order above"));
  CHECK_THROWS_WITH(parsed(nested("lap", 25, "exp(sin(x*y))")), ContainsSubstring("order above"));
  CHECK_THROWS_WITH(parsed("u_" + std::string(100'000, 'x')), ContainsSubstring("order above"));
  CHECK_THROWS_WITH(parsed(nested("lap", 6, nested("sin", 30, "x*y"))),
                    ContainsSubstring("grows past") || ContainsSubstring("operations deep"));
  std::string chain = "equation = 'u_xx = a0'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'\n[definitions]\n";
  for (int i = 0; i < 20'000; ++i) chain += fmt::format("a{} = 'a{}'\n", i, i + 1);
  CHECK_THROWS_WITH(case_from(chain), ContainsSubstring("nested in each other"));
}

TEST_CASE("derivatives agree with central differences") {
  const std::string text =
      GENERATE("sin(x*y)", "cos(x)/tan(x + y)", "asin(x/2) * acos(x*y/2)", "atan(x^3)", "sinh(x)*cosh(x*y)",
               "tanh(x - y)", "x^y", "y^x", "log(x + y)/sqrt(x)", "erf(x*y)", "abs(x - 2)",
               "atan2(y, x) + atan2(x, y^2)", "where(x < 2, x^2, y)", "sech(x) - erfc(x)", "exp(-x^2)");
  CAPTURE(text);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> inside(0.3, 0.7);
  Expr e = parsed(text);
  for (int order = 1; order <= 3; ++order) {
    const double x = inside(random);
    const double y = inside(random);
    const double difference = (at(e, x + 1e-5, y) - at(e, x - 1e-5, y)) / 2e-5;
    e = differentiate(e, 0);
    CHECK_THAT(at(e, x, y), WithinAbs(difference, 1e-6 * (1 + std::abs(difference))));
  }
}

TEST_CASE("divergence form is kept only where it says more") {
  CHECK(parsed("lap(u)") == parsed("u_xx + u_yy"));
  CHECK(parsed("diff((1 + x)*u_x, x)").has(Op::diff));
  CHECK(differentiates_a_jump(parsed("diff(where(x < 0.5, 1, 10)*u_x, x)")));
  CHECK(differentiates_a_jump(parsed("lap(abs(x - 0.5)*u)")));
  CHECK_FALSE(differentiates_a_jump(parsed("diff(where(x < 0.5, 1, 10)*u_y, y)")));
  CHECK(is_linear(parsed("diff(x*u_x, x) + sin(y)*u")));
  CHECK_FALSE(is_linear(parsed("u*u_x")));
  CHECK_FALSE(is_linear(parsed("where(u < 0, 1, 0)")));
}

TEST_CASE("quadrature measures a region with holes") {
  const Domain domain = case_from(R"(equation = "lap(u) = 0"
[domain]
polygon = [[0, 0], [0, 3], [4, 3], [4, 0]]
holes = [{ name = "a", disk = { center = [1, 1], radius = 0.5 } }, { name = "b", polygon = [[2, 1], [3, 1], [3, 2]] }]
[boundary]
all = "u = 0")")
                            .problem.domain;
  const Rule rule = problems::rule(problems::Region(domain), {.per_axis = 60});
  CHECK_THAT(rule.weights.sum(), WithinRel(12 - pi / 4 - 0.5, 1e-10));
  // The divergence theorem for the field (x, 0) checks every side's normal.
  double flux = 0;
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const Rule along = problems::rule(problems::Region(domain, side), {.per_axis = 30});
    flux += along.weights.dot(evaluate(Expr::axis(0) * domain.normal(side)[0], along.points));
  }
  CHECK_THAT(flux, WithinRel(rule.weights.sum(), 1e-10));
}

TEST_CASE("the Burgers reference is the Cole-Hopf solution") {
  constexpr double nu = 0.01 / pi;
  const double slope = (tools::cole_hopf(1e-6, 1.6037 / pi, nu) - tools::cole_hopf(-1e-6, 1.6037 / pi, nu)) / 2e-6;
  CHECK_THAT(slope, WithinAbs(-152.00516, 1e-4));  // Basdevant et al., 1986
  const Reference reference = load_case("burgers").reference.value_or(Reference());
  REQUIRE(reference.points.rows() > 1000);
  CHECK_THAT(reference.weights.sum(), WithinRel(2, 1e-8));
  for (Index i = 0; i < reference.points.rows(); i += 37) {
    CHECK_THAT(reference.values(i),
               WithinAbs(tools::cole_hopf(reference.points(i, 0), reference.points(i, 1), nu, 9001), 1e-11));
  }
  CHECK_FALSE(load_case("burgers", {{"nu", 0.1}}).reference);
}
