#include "problems/symbolic/bounds.hpp"

#include <random>

#include "problems/features/features.hpp"
#include "problems/symbolic/calculus.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::problems;
using namespace pdetrial::tests;

namespace {

Case with_source(const std::string& source) {
  return case_from("equation = 'lap(u) = " + source + "'\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\nall = 'u = 0'");
}

std::string random_expression(std::mt19937& random, int depth) {
  const std::array leaves{"x", "y", "0.3", "-2", "(x - 0.5)", "7"};
  const std::array forms{"({0} + {1})",       "({0} - {1})",
                         "({0}*{1})",         "({0}/(0.1 + ({1})^2))",
                         "sin({0})",          "cos(3*{0})",
                         "exp(-({0})^2)",     "tanh({0})",
                         "atan({0})",         "erf({0})",
                         "abs({0})",          "({0})^3",
                         "sqrt(1 + ({0})^2)", "log(2 + sin({0}))",
                         "max({0}, {1})",     "where({0} < y, {1}, x)",
                         "sech({0})",         "atan2({0}, 0.1 + x - y)"};
  if (depth == 0) return leaves.at(random() % leaves.size());
  const std::string first = random_expression(random, depth - 1);
  const std::string second = random_expression(random, depth - 1);
  return fmt::format(fmt::runtime(forms.at(random() % forms.size())), first, second);
}

}  // namespace

TEST_CASE("bounds hold every value of an expression on a box") {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> share;
  for (int trial = 0; trial < 300; ++trial) {
    const std::string text = random_expression(random, 1 + trial % 4);
    CAPTURE(text);
    const Expr datum = without_unknowns(with_source(text).problem.equations[0]);
    const Bounds bounds({datum});
    std::vector<Enclosure> enclosures;
    for (const double width : {1.0, 0.1, 1e-3}) {
      const ByAxis lower = ByAxis::NullaryExpr(2, [&] { return (1 - width) * share(random); });
      bounds.enclose({lower, lower + width}, enclosures);
      const Interval range = enclosures[bounds.place_of(datum)].range;
      const Vector values = evaluate(
          datum, Matrix::NullaryExpr(200, 2, [&](Index, Index axis) { return lower[axis] + width * share(random); }));
      const double rounding = 1e-12 * (1 + values.cwiseAbs().maxCoeff());
      REQUIRE(values.minCoeff() >= range.lower - rounding);
      REQUIRE(values.maxCoeff() <= range.upper + rounding);
    }
  }
}

TEST_CASE("features are found however thin they are, and smooth data have none") {
  const Features smooth = features_of(with_source("sin(pi*x)*exp(y) + x^5").problem);
  CHECK((smooth.cells.empty() && smooth.joints.empty() && smooth.extended.empty()));

  const Features spike = features_of(with_source("1 + 1e-3*exp(-((x - 0.31)^2 + (y - 0.77)^2)/1e-14)").problem);
  CHECK(spike.thinnest_cell(0) < 3e-7);
  CHECK(spike.cells.size() < 300);

  const std::vector<double> joints =
      features_of(with_source("where(0.3 < y < 0.3000001, 1, 0)").problem).joints_across(1, true);
  CHECK(joints == std::vector{0.3, 0.3000001});

  const Features ring = features_of(with_source("where(0.25 < x^2 + y^2 < 0.25001, 1, 0)").problem);
  REQUIRE_FALSE(ring.extended.empty());
  CHECK(ring.extended[0].thickness.minCoeff() < 1e-4);
}
