// Which root a method finds, and the scales that it starts from.
#include "problems/scales.hpp"
#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

double value_at(const std::string& problem, const std::string& method, double x) {
  const Json record = solve(problem, method, Json::object(), 0, {{x}});
  CAPTURE(method, record["message"]);
  REQUIRE(record["status"] == "ok");
  return record["probes"][0]["values"]["u"];
}

}  // namespace

TEST_CASE("no method settles on a negative temperature at a radiating side") {
  const std::string method = GENERATE("fdm", "fem", "spectral", "gauss-newton", "random-features", "meshfree", "pinn");
  CHECK_THAT(value_at(trust_case("radiation-root"), method, 1), WithinRel(364.4, 0.01));
}

TEST_CASE("a guess chooses the root") {
  const std::string method = GENERATE("fdm", "fem", "spectral", "gauss-newton", "random-features");
  // Bratu's problem has two solutions, 2 ln cosh(θ/4) high, where θ = sqrt(2) cosh(θ/4) is 1.51716 or 10.9387.
  const std::string bratu = "equation = 'u_xx + exp(u) = 0'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'";
  CHECK_THAT(value_at(bratu, method, 0.5), WithinRel(0.140539, 1e-3));
  CHECK_THAT(value_at("guess = '4*sin(pi*x)'\n" + bratu, method, 0.5), WithinRel(4.09147, 1e-3));
  CHECK(error_of(solve("guess = '4*sin(pi*x)'\n" + bratu, method)) < 1e-3);
}

TEST_CASE("a record says that it found the trivial root, if that is unstable") {
  const std::string fisher = text_in(trust_case("trivial-root"));
  const Json trivial = solve(fisher, "fem");
  CHECK(has_caveat(trivial, "trivial"));
  CHECK_THAT(error_of(trivial), WithinRel(1.0, 1e-6));
  const Json guided = solve("guess = 'sin(pi*x)'\n" + fisher, "fem");
  CHECK(guided["caveats"].empty());
  CHECK(error_of(guided) < 1e-4);
  // Below π², zero is the stable root.
  CHECK_FALSE(has_caveat(
      solve("equation = 'u_xx + 9*u*(1-u) = 0'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'", "fem"), "trivial"));
}

TEST_CASE("the estimated scales are of the right size, and given ones hold") {
  const auto [name, unknown, size] = GENERATE(table<std::string, int, double>({{"helmholtz-scale", 0, 1},
                                                                               {"robertson-x", 0, 0.3},
                                                                               {"robertson-x", 1, 3.6e-5},
                                                                               {"robertson-x", 2, 0.3},
                                                                               {"point-source-small", 0, 1.1}}));
  const problems::Case subject = problems::load_case(trust_case(name));
  CAPTURE(name, unknown);
  CHECK(std::abs(std::log(problems::Scales(subject.problem).size(unknown) / size)) < std::log(3));

  const problems::Case given = case_from(text_in(trust_case("helmholtz-scale")) + "[scales]\nu = 0.25");
  CHECK(problems::Scales(given.problem).size(0) == 0.25);
  CHECK_THROWS_WITH(case_from(text_in(trust_case("helmholtz-scale")) + "[scales]\nw = 1"), ContainsSubstring("'w'"));
}
