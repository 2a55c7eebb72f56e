#include "problems/analysis.hpp"
#include "problems/files/csv.hpp"
#include "problems/symbolic/calculus.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::problems;
using namespace pdetrial::tests;

namespace {

const std::string unit_square = "\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\n";
const std::string rod = "\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\n";

}  // namespace

TEST_CASE("every built-in problem loads and passes its checks") {
  REQUIRE(built_in_names("problems").size() >= 18);
  for (const std::string& name : built_in_names("problems")) CHECK(load_case(name).name == name);
}

TEST_CASE("mistaken problem files are refused with their cause") {
  const auto [file, cause] = GENERATE(table<std::string, std::string>(
      {{"heat-with-no-way-out", "does not balance the flux"},
       {"misspelt-function", "line 3: at column 5 of \"u = sinn(pi*x)\": unknown function 'sinn'; did you mean 'sin'?"},
       {"misspelt-key", "line 3: unknown key 'exakt'; did you mean 'exact'?"},
       {"no-initial-velocity", "initial condition for u_t is missing"},
       {"one-condition-for-a-plate", "each side needs two conditions"},
       {"side-left-open", "'top' has no condition"},
       {"undeclared-parameter", "'kappa' is not declared"},
       {"wrong-boundary-value", "does not meet the right side's condition"},
       {"wrong-source", "the residual is largest at x = "}}));
  const std::string path = source_folder / "tests/cases/refuse" / (file + ".toml");
  for (const std::string command : {"check ", "solve --method fem "})
    CHECK_THAT(Workspace().refusal(command + harness::shell_word(path)), ContainsSubstring(cause));
}

TEST_CASE("other mistakes are refused too") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"equation = 'lap(u) = x - 0.5'" + unit_square + "all = 'u_n = 0'", "up to a constant"},
      {"equation = 'lap(u) = 0'" + unit_square + "all = ['u = 0', 'u_n = 0']", "each side needs one condition"},
      {"equation = 'lap(u) = 0'" + unit_square + "left = 'periodic'\nall = 'u = 0'", "opposite side"},
      {"equation = 'lap(u) = 0'" + unit_square + "lft = 'u = 0'\nall = 'u = 0'", "did you mean 'left'"},
      {"equation = 'lap(u) = 0'" + unit_square + "all = 'u = 0'\nexact = '0'", "move it above"},
      {"equation = 'lap(u) = log(x - 2)'" + unit_square + "all = 'u = 0'", "not finite"},
      {"equation = 'lap(u) = exact'" + unit_square + "all = 'u = 0'", "needs an exact solution"},
      {"equation = 'lap(u) = exact'\nexact = 'x*(1 - x)*y*(1 - y)'" + unit_square +
           "left = 'periodic'\nright = 'periodic'\nall = 'u = 0'",
       "u_x differs"},
      {"equation = 'diff(where(x < 0.5, 1, 10)*u_x, x) + u_yy = 0'\nexact = 'x'" + unit_square + "all = 'u = x'",
       "the flux jumps"},
      {"equation = 'u_t = u_xx'\ninitial = ['u = 0', 'u_t = 0']" + rod + "all = 'u = 0'", "takes 1 initial condition"},
      {"equation = 'u_t = 1e-9*u_xx'\ninitial = 'u = 1e-9*sin(pi*x)'\nexact = '1e-9*sin(pi*x)*exp(-t)'" + rod +
           "all = 'u = 0'",
       "does not meet the equation"},
      {"equation = 'u_xx = a'\n[parameters]\na = 'b'\nb = 'a'" + unit_square + "all = 'u = 0'", "in terms of itself"},
      {"equation = 'lap(u) = 0'\n[domain]\npolygon = [[0, 0], [1, 1], [1, 0], [0, 2]]\n[boundary]\nall = 'u = 0'",
       "cross"},
      {"equation = 'lap(u) = 0'\n[domain]\nx = [0, 1]\ny = [0, 1]\nholes = [{name = 'h', disk = {center = [0.9, 0.5], "
       "radius = 0.2}}]\n[boundary]\nall = 'u = 0'",
       "must lie inside"},
      {"equation = 'lap(u) = 0\n", "line 1: not valid TOML"},
  }));
  CHECK_THROWS_WITH(case_from(text), ContainsSubstring(cause));
}

TEST_CASE("what is not TOML is refused with its line") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({{"ν = 1", "saw 'ν'"},
                                                                       {"a =é", "value"},
                                                                       {"[!", "key"},
                                                                       {"[[=", "key"},
                                                                       {"equation = “u = 0”", "curly quotes"}}));
  CHECK_THROWS_WITH(case_from("\n" + text), ContainsSubstring("line 2") && ContainsSubstring(cause));
}

TEST_CASE("sound problems pass the checks, and are solved") {
  const std::string text =
      GENERATE("equation = 'u_t + u_x = 0'\ninitial = 'u = sin(3*x)'\nexact = 'sin(3*(x - t))'" + rod +
                   "left = 'u = exact'\nright = 'none'",
               "equation = 'u_x + 2*u_y = 0'\nexact = 'sin(2*x - y)'" + unit_square +
                   "left = 'u = exact'\nbottom = 'u = exact'\nall = 'none'",
               "equation = '-lap(u) + u = exact'\nexact = 'cos(pi*x)*cos(pi*y)'" + unit_square + "all = 'u_n = 0'",
               "equation = 'u_t = u_xx'\ninitial = 'u = 1 + cos(pi*x)'\nexact = '1 + cos(pi*x)*exp(-pi^2*t)'" + rod +
                   "all = 'u_n = 0'",
               "equation = 'lap(u) = exact'\nexact = 'exp(x)*cos(2*y)'\nconstraints = [{at = [0.3, 0.4], condition = "
               "'u = exact'}]" +
                   unit_square + "all = 'u_n = exact'",
               "equation = 'u_xx + u_x/x + u_yy = exact'\nexact = 'cos(2*x)*exp(y)'" + unit_square +
                   "left = 'u_x = 0'\nall = 'u = exact'");
  CAPTURE(text);
  for (const char* method : {"fdm", "fem", "spectral"}) CHECK(error_of(solve(text, method)) < 3e-3);
  CHECK(error_of(solve(text, "gauss-newton", {{"steps", 80}})) < 1e-3);
}

TEST_CASE("a problem's hash follows its mathematics alone") {
  const std::string hash = case_from("equation = 'lap(u) = 2*x'" + unit_square + "all = 'u = 0'").hash();
  CHECK(hash ==
        case_from("\xEF\xBB\xBF# a note\r\nname = 'other'\r\nequation = 'u_yy + u_xx = x*a'\r\n[parameters]\r\na = 2" +
                  unit_square + "all = 'u=0'")
            .hash());
  CHECK(hash != case_from("equation = 'lap(u) = 2.000001*x'" + unit_square + "all = 'u = 0'").hash());
}

TEST_CASE("condition data tell nothing about the inside") {
  const auto on_disk = [](const std::string& data) {
    return "equation = 'lap(u) = 0'\nexact = 'x*y'\n[domain]\ndisk = {center = [0, 0], radius = 1}\n[boundary]\nall = "
           "'u = " +
           data + "'";
  };
  const std::string plain = on_disk("x*y");
  const std::string disguised = on_disk("x*y + 5*(1 - x^2 - y^2)");
  const Matrix inside{{0.1, 0.2}, {-0.5, 0.3}, {0.2, 0.4}};
  const auto data_of = [&](const std::string& text) {
    return evaluate(without_unknowns(case_from(text).problem.conditions[0].residual), inside);
  };
  CHECK((data_of(plain) - data_of(disguised)).norm() < 1e-14);
  CHECK_THAT(data_of(plain)[0], WithinAbs(data_of(plain)[2], 1e-15));  // constant along a ray
  for (const auto& [method, settings] : {std::pair("fem", Json::object()),
                                         {"random-features", Json{{"width", 40}}},
                                         {"gauss-newton", Json{{"steps", 8}}},
                                         {"nangs", Json{{"steps", 200}, {"precision", "float64"}}}}) {
    CHECK_THAT(error_of(solve(disguised, method, settings)), WithinAbs(error_of(solve(plain, method, settings)), 1e-9));
  }
}

TEST_CASE("the papers' misprints are misprints") {
  const std::string poisson =
      "equation = 'lap(u) = 10*(x - 1)*cos(5*y) - 25*(x - 1)*(y - 1)*sin(5*y)'\nexact = '(1 - x)*(1 - y)*sin(5*y)'" +
      unit_square + "left = 'u = (1 - y)*sin(5*y)'\n";
  CHECK_NOTHROW(case_from(poisson + "all = 'u = 0'"));
  CHECK_THROWS(case_from(poisson + "all = 'u = 1'"));
  const auto biharmonic = [](const std::string& factor) {
    return "equation = 'lap(lap(u)) + u_xx + 2*u_xy + u_yy + u_x + u_y + u^2 = exp(x)*(" + factor +
           ")*sin(pi*y) + exp(2*x)*(1 - cos(pi*y)^2) + 3*exp(x)*pi*cos(pi*y)'\n" + "exact = 'exp(x)*sin(pi*y)'" +
           unit_square + "all = ['u = exact', 'u_n = exact']";
  };
  CHECK_NOTHROW(case_from(biharmonic("pi^4 - 3*pi^2 + 3")));
  CHECK_THROWS(case_from(biharmonic("2*pi^4 - 2*pi^2 + 3")));
  // The factor t(1 - t) would pin u(x, 1) to sin(pi x).
  CHECK_THAT(evaluate(load_case("heat").exact[0], Matrix{{0.5, 1}})[0], WithinRel(5.2e-5, 0.01));
  // Kovasznay's flow solves the vorticity equation as corrected, and not with psi_y in both convection terms.
  std::string misprinted = TextFile::find("problems", "problem", "kovasznay").text;
  misprinted.replace(misprinted.find("+ psi_x*"), 8, "+ psi_y*");
  CHECK_THROWS(case_from(misprinted));
}

TEST_CASE("tables are read as people save them") {
  const std::string text =
      GENERATE("x,k\n0.5,2\n1,-3e-1\n", "\xEF\xBB\xBFx,k\r\n0.5,2\r\n1,-3e-1", "x,k\r0.5,2\r1,-0.3\r",
               "x;k\n0.500;2.000\n1.000;-0.300\n", "x\tk\n0,500\t2,000\n1,000\t-0,300\n", "X;K\n0,5;2\n\n;\n1;-0,3\n",
               "Measured on Monday\n\n\"x\"\t\"k\"\n0.5\t2\n1\t-.3\n", "% COMSOL\n% x    k\n  0.5   2\n  1    -0.3\n",
               "id,k,x,\na,+2,\"0,5\",\nb,\"-0,3\",1,\n");
  CAPTURE(text);
  CHECK(NumberTable({.path = "k.csv", .text = text}, {"x"}).columns({"x", "k"}) == Matrix{{0.5, 2}, {1, -0.3}});
}

TEST_CASE("a table that cannot be read names its line") {
  const auto [text, cause] =
      GENERATE(table<std::string, std::string>({{"x,k\n0,5,2\n", "line 2: 3 cells"},
                                                {"x,k\n1,2\n3,n/a\n", "line 3: 'n/a'"},
                                                {"1,2\n", "no header"},
                                                {"x,k\n#N/A,2\n1,2\n", "line 2: '#N/A'"},
                                                {"x;k\n0.5;1,25\n", "has a comma where"},
                                                {"x;k\n0.5;1,250\n", "may be 1.25 or 1250"},
                                                {"x,k\n0,950\n1,\"1,500\"\n", "line 3: '1,500' may be 1.5 or 1500"},
                                                {"x;k\n0;950\n1;-1.500\n", "may be -1.5 or -1500"},
                                                {"x,k\n", "no rows"},
                                                {"x,c\n1,2\n", "no column 'k'"},
                                                {"x;k\n1;1.234,5\n", "'1.234,5'"}}));
  CHECK_THROWS_WITH(NumberTable({.path = "k.csv", .text = text}, {"x"}).columns({"x", "k"}), ContainsSubstring(cause));
}
