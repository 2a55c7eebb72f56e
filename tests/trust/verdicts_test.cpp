// Studies, from their files to the verdicts of compare.
#include <numbers>
#include <regex>

#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

struct Cases : Workspace {
  Cases() { fs::copy(source_folder / "tests/cases/trust", *this / ".", fs::copy_options::recursive); }
};

}  // namespace

TEST_CASE("no study gets the wrong verdict") {
  const auto [study, baseline, verdict] = GENERATE(
      table<std::string, std::string, std::string>({{"front", "fem", "fdm +worse"},
                                                    {"pulse", "fdm", "fine +better"},
                                                    {"rounding", "fem", "p2 +both at rounding +\\S+~"},
                                                    {"steel-bar", "fine", "fem +(worse|unresolved +\\S+\\?)"}}));
  const Cases here;
  here.must(fmt::format("run {}-verdict.toml --no-page --out o", study));
  const std::string table = here.must("compare o --baseline " + baseline);
  CAPTURE(table);
  CHECK(std::regex_search(table, std::regex("\n" + verdict)));
}

TEST_CASE("a reference is outside every run's limits") {
  const std::string limit = GENERATE("time_limit = 3", "memory_limit = 150");
  const Cases here;
  here.write("s.toml", std::regex_replace(text_in(here / "time-limit.toml"), std::regex("time_limit = 0.5"), limit));
  const harness::Finished finished = here.shell("XDG_CACHE_HOME=$PWD/empty pdetrial run s.toml --no-page --jobs 2");
  CAPTURE(finished.errors);
  CHECK(finished.status == 0);
  CHECK(finished.errors.find("computing a reference") == finished.errors.rfind("computing a reference"));
  CHECK(std::distance(fs::directory_iterator(here / "out/s/references"), {}) == 1);
}

TEST_CASE("an unknown that is zero, or has no norm, neither swamps the headline nor escapes it") {
  const Json zero = solve(trust_case("zero-component-exact"), "fdm", {{"grid", 9}});
  CHECK_THAT(error_of(zero, "max"), WithinRel(1.33, 0.01));
  CHECK(zero["error"]["max"] == zero["errors"]["v"]["max"]);
  CHECK(error_of(solve(trust_case("zero-component"), "fdm")) < 1e-4);
  CHECK(error_of(solve(trust_case("poiseuille"), "fem", {{"grid", 5}})) < 1e-12);

  const Json cavity = solve(trust_case("cavity"), "fem", {{"grid", 5}});
  CHECK(has_caveat(cavity, "unbounded"));
  CHECK(cavity["errors"]["p"]["unbounded"] == true);
  CHECK(error_of(cavity) == std::max(cavity["errors"]["u"]["relative_l2"], cavity["errors"]["v"]["relative_l2"]));
}

TEST_CASE("a tiny unknown with data of its own is measured against its own size") {
  const std::string rest = "\n[domain]\nx = [0, 1]\n[boundary]\nall = ['T = 300', 'c = 0']\n";
  const std::string system =
      "unknowns = ['T', 'c']\nequation = ['-T_xx = 2 + c', '-c_xx = 1e-15*400*pi^2*sin(20*pi*x)']";
  const double alone = error_of(solve(
      "equation = 'u_xx = exact'\nexact = 'sin(20*pi*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'", "fdm"));
  for (const char* more : {"", "[scales]\nc = 1", "[exact]\nT = '300 + x*(1 - x)'\nc = '1e-15*sin(20*pi*x)'"})
    CHECK_THAT(error_of(solve(system + rest + more, "fdm")), WithinRel(alone, 1e-3));
}

TEST_CASE("awkward problems keep honest errors") {
  const auto check = [](const std::string& problem, const Spots& spots, const Formula& truth, bool is_resolved) {
    CAPTURE(problem);
    const Solved run = solve_and_keep(problem, "fdm");
    check_honest(run.record, true_error(run, Truth(line(0, 1, spots, 30'011), {truth})));
    if (is_resolved) CHECK_FALSE(has_caveat(run.record, "unresolved"));
  };
  const std::string interval = "\n[domain]\nx = [0, 1]\n[boundary]\n";
  using std::numbers::pi;
  for (const double k : {4096 * pi, 10'000 * pi}) {
    check(
        fmt::format("equation = '-u_xx = 1 + 1e7*sin({}*x)'{}all = 'u = 0'", k, interval), {},
        [&](double x, double) { return x * (1 - x) / 2 + 1e7 * std::sin(k * x) / (k * k); }, false);
  }
  check(
      "equation = '-u_xx + 1e-7*u = 1e-7 + cos(pi*x)'" + interval + "all = 'u_n = 0'", {},
      [](double x, double) { return 1 + std::cos(pi * x) / (pi * pi + 1e-7); }, false);
  check(
      "equation = '-0.04*u_xx + u_x = 0'" + interval + "left = 'u_x = 1e-9'\nright = 'u = 0'", {{1, 0.04}},
      [](double x, double) { return 4e-11 * (std::exp(25 * x) - std::exp(25)); }, true);
}

TEST_CASE("exact solutions that are singular on the boundary are scored without doubt") {
  const std::string problem = GENERATE(
      "equation = 'u_t = u_xx'\ninitial = 'u = 0'\nexact = 'erfc(x/(2*sqrt(t)))'\n[domain]\nx = [0, 1]\nt = [0, "
      "0.01]\n[boundary]\nleft = 'u = 1'\nright = 'u = exact'",
      "equation = 'lap(u) = 0'\nexact = '(x^2 + y^2)^(1/3)*sin(2/3*(atan2(y, x) + pi/2))'\n[domain]\npolygon = [[0, "
      "0], [0, -1], [1, -1], [1, 1], [-1, 1], [-1, 0]]\n[boundary]\nall = 'u = exact'");
  const Json record = solve(problem, "fem");
  CHECK(error_of(record, "uncertainty") < 0.03 * error_of(record));
}

TEST_CASE("where a pressure is pinned does not decide its error") {
  const auto error_when_pinned = [](const std::string& at) {
    const Json record = solve(
        "unknowns = ['u', 'v', 'p']\nequation = ['p_x - lap(u) = exact', 'p_y - lap(v) = exact', 'u_x + v_y = "
        "0']\n[exact]\nu = "
        "'sin(3*y)'\nv = 'cos(2*x)'\np = '100 + exp(2*x*y)'\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\nall = ['u = "
        "exact', 'v = "
        "exact']\n[[constraints]]\ncondition = 'p = exact'\nat = " +
            at,
        "fem", {{"grid", 5}, {"degree", 2}});
    return record["errors"]["p"]["relative_l2"].get<double>();
  };
  CHECK_THAT(error_when_pinned("[1, 1]"), WithinRel(error_when_pinned("[0.3, 0.6]"), 1e-3));
}
