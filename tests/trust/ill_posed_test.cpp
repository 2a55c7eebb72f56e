#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

const std::string interval = "\n[domain]\nx = [0, 1]\n[boundary]\n";
const std::string square = "\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\n";
const std::string strip = "\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\n";
const std::string slab = "\n[domain]\nx = [0, 1]\ny = [0, 1]\nt = [0, 1]\n[boundary]\n";
const std::string pinned_line = "\n[[constraints]]\nat = [0]\ncondition = 'u = 0'";
const std::string pinned_plane = "\n[[constraints]]\nat = [0, 0]\ncondition = 'u = 0'";

std::string trust_text(const std::string& name) { return text_in(trust_case(name)); }

}  // namespace

TEST_CASE("a problem that can be shown to be ill-posed is refused with the cause") {
  const auto [problem, cause] = GENERATE(table<std::string, std::string>(
      {{trust_text("backward-heat"), "backward diffusion"},
       {trust_text("call-backward"), "backward diffusion"},
       {"equation = 'u_t = diff(where(0.4 < x < 0.4001, -1, 1)*u_x, x)'\ninitial = 'u = x'" + strip + "all = 'u = x'",
        "backward diffusion"},
       {"equation = 'u_t = u_xx - 0.1*u_yy'\ninitial = 'u = x*y'" + slab + "all = 'u = x*y'", "backward diffusion"},
       {"equation = 'u_t = u_xxxx + u_xx'\ninitial = 'u = x^2*(1-x)^2'" + strip + "all = ['u = 0', 'u_x = 0']",
        "backward diffusion"},
       {"unknowns = ['u', 'v']\nequation = ['u_t = u_xx + 3*v_xx', 'v_t = v_xx + 3*u_xx']\ninitial = ['u = x*(1-x)', "
        "'v = 0']" +
            strip + "all = ['u = 0', 'v = 0']",
        "backward diffusion"},
       {trust_text("no-inflow"), "'left' is an inflow"},
       {trust_text("outflow-condition"), "'left' is an inflow"},
       {"equation = 'u_t + cos(4*t)*u_x = 0'\ninitial = 'u = x'" + strip + "left = 'u = 0'\nright = 'none'",
        "'right' is an inflow"},
       {"equation = 'u_t + u_x = 0'\ninitial = 'u = sin(pi*x)'" + strip + "all = 'u = 0'", "An outflow takes"},
       {"equation = 'u_x + u_y = 1'" + square + "left = 'u = 0'\nall = 'none'", "not determined"},
       {trust_text("unbalanced-flux"), "differ by 0.005"},
       {"equation = 'lap(u) = 0'" + square +
            "top = 'u_n = where(0.3 < x < 0.3001, 10, 0) + cos(pi*x)'\nall = 'u_n = 0'" + pinned_plane,
        "differ by 0.001"},
       {"equation = 'u_xx - u_yy = 0'" + square + "all = 'u = x*y'", "hyperbolic"},
       {"equation = 'lap(u) = 0'\nexact = 'log((x - 0.3)^2 + (y - 0.2)^2)'" + square + "all = 'u = exact'",
        "point source"},
       {"equation = 'lap(lap(u)) = 0'\nexact = 'q*log(q)'" + square +
            "all = ['u = exact', 'u_n = exact']\n[definitions]\nq = '(x - 0.5)^2 + (y - 0.4)^2'",
        "point source"},
       {"equation = 'lap(u) = 0'\nexact = 'atan2(y, x)'\n[domain]\ndisk = {center = [0, 0], radius = "
        "1}\n[[domain.holes]]\nname = 'h'\ndisk = {center = [0, 0], radius = 0.3}\n[boundary]\nall = 'u = exact'",
        "jumps there"},
       {trust_text("wrong-exact-accepted"), "jump"},
       {trust_text("wrong-exact-jump"), "jump"},
       {"equation = 'diff(where(x < 0.5, 1, 2)*u_x, x) = 0'\nexact = 'x'" + interval + "all = 'u = exact'", "jump"},
       {"equation = 'u_t + u*u_x = 0'\ninitial = 'u = exact'\nexact = 'where(x < 0.25 + t/2, 0, 1)'" + strip +
            "all = 'u = exact'",
        "entropy"},
       {"equation = 'u_t + 0.3*u_x = 0'\ninitial = 'u = exact'\nexact = 'where(x < 0.25 + 0.31*t, 0, 1)'" + strip +
            "all = 'u = exact'",
        "jump"},
       {"equation = 'u_xx = 0'\nexact = 'abs(x - 0.3)'" + interval + "all = 'u = exact'", "jump"}}));
  CAPTURE(problem);
  CHECK_THROWS_WITH(case_from(problem), ContainsSubstring(cause));
}

TEST_CASE("where only solving shows that a problem is ill-posed, every run fails with the cause") {
  const auto [problem, cause] = GENERATE(table<std::string, std::string>(
      {{trust_text("resonance"), "resonance"},
       {trust_text("well-given"), "resonance"},
       {"equation = 'lap(u) + 5*pi^2*u = x*y'" + square + "all = 'u = 0'", "resonance"},
       {"equation = 'u_xx = 1'" + interval + "left = 'u = 0'\nright = 'u_x = u'", "resonance"},
       {"equation = 'u_xxxx - pi^4*u = 1'" + interval + "all = ['u = 0', 'u_xx = 0']", "resonance"},
       {"equation = 'u_xx + u_x = where(x < 0.5, 1, -1)'" + interval + "all = 'u_n = 0'" + pinned_line,
        "do not balance"},
       {"equation = 'u_xx = 0'" + interval + "left = '-u_x = -1000'\nright = 'u_x + 5.67e-8*(u^4 - 3^4) = 0'",
        "positive temperature"}}));
  CAPTURE(problem);
  for (const char* method : {"fdm", "fem", "spectral", "nangs"}) {
    const Json record = solve(problem, method);
    CAPTURE(method);
    CHECK(record["status"] != "ok");
    if (record["status"] != "unsupported") CHECK_THAT(record["message"].get<std::string>(), ContainsSubstring(cause));
  }
}

TEST_CASE("a sound problem is not taken for an ill-posed one") {
  for (const fs::path& file : fs::directory_iterator(source_folder / "tests/cases/sound")) {
    CAPTURE(file);
    CHECK_NOTHROW(problems::load_case(file.string()));
  }
  const std::string problem = GENERATE(values<std::string>(
      {"equation = 'lap(u) = exact'\nexact = '((x - 0.31)^2 + (y - 0.2)^2)^0.25'" + square + "all = 'u = exact'",
       "equation = 'lap(u) = exact'\nexact = '((x - 0.31)^2 + (y - 0.2)^2)^2*cos(3*atan2(y - 0.2, x - 0.31))'" +
           square + "all = 'u = exact'",
       "equation = 'u_xx + 9.8*u = 1'" + interval + "all = 'u = 0'",
       "equation = 'lap(u) + 4.99*pi^2*u = x*y'" + square + "all = 'u = 0'",
       "equation = '-u_xx = where(x < 0.3, 0.7, -0.3)'" + interval + "all = 'u_n = 0'" + pinned_line,
       "equation = 'u_t = x^2*u_xx'\ninitial = 'u = x*(1-x)'" + strip + "all = 'u = 0'",
       "equation = 'u_t - u_xxt = -0.1*u_xx'\ninitial = 'u = sin(pi*x)'" + strip + "all = 'u = 0'",
       "equation = 'u_t + (x - 0.5)*u_x = 0'\ninitial = 'u = sin(x)'" + strip + "all = 'none'",
       "equation = 'u_t + u_x = 0'\ninitial = 'u = sin(x)'" + strip + "all = 'u = sin(x - t)'",
       "unknowns = ['u', 'v']\nequation = ['u_t = -0.01*v_xx', 'v_t = 0.01*u_xx']\ninitial = ['u = sin(pi*x)', 'v = "
       "0']" +
           strip + "all = ['u = 0', 'v = 0']",
       "equation = 'diff(where(x < 0.5, 1, 2)*u_x, x) = 0'\nexact = 'where(x < 0.5, 2*x, x + 0.5)'" + interval +
           "all = 'u = exact'",
       "equation = 'u_t + 0.3*u_x = 0'\ninitial = 'u = exact'\nexact = 'where(0.1 < x - 0.3*t < 0.37, 1.7, 0)'" +
           strip + "all = 'u = exact'",
       "equation = 'u_tt = 0.09*u_xx'\ninitial = ['u = exact', 'u_t = exact']\nexact = 'abs(x - 0.3*t - 0.2)'" + strip +
           "all = 'u = exact'",
       "equation = 'u_t + u^2*u_x = 0'\ninitial = 'u = exact'\nexact = 'where(x < 0.1 + 0.63*t, 1.2, 0.3)'" + strip +
           "all = 'u = exact'",
       "equation = 'u_t + u*u_x = 0'\ninitial = 'u = exact'\nexact = 'where(x < 0.25 + t/2, 1, 0)'" + strip +
           "left = 'u = 1'\nright = 'none'"}));
  CAPTURE(problem);
  const Json record = solve(problem, "fdm");
  CAPTURE(record["message"]);
  CHECK((record["status"] == "ok" || record["status"] == "unsupported"));
}

TEST_CASE("check points out a jumping coefficient outside a derivative") {
  const Workspace here;
  CHECK_THAT(here.must("check " + harness::shell_word(trust_case("layers-klap"))),
             ContainsSubstring("jumps outside a derivative"));
  CHECK_THAT(solve(trust_case("layers-klap"), "fem")["message"].get<std::string>(),
             ContainsSubstring("diff(k*u_x, x)"));
  CHECK_THAT(here.must("check " + harness::shell_word(trust_case("thin-coefficient"))), !ContainsSubstring("warning"));
}
