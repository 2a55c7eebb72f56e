// What 0.2.0 stored and scaffolded. That program wrote tests/release-0.2.0/, which is never made again.
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

struct Release : Workspace {
  Release() { fs::copy(source_folder / "tests/release-0.2.0", *this / ".", fs::copy_options::recursive); }
};

/// Every value of the old one is in the new one, which may have more.
void require_kept(const Json& old, const Json& now) {
  const Json values = old.flatten();
  for (const auto& [path, value] : values.items()) {
    CAPTURE(path);
    const Json& kept = now.at(Json::json_pointer(path));
    CHECK((kept == value || (value.is_null() && kept.empty())));  // flattening makes null of an empty list
  }
}

}  // namespace

TEST_CASE("an output folder of 0.2.0 opens with the same values") {
  const Release here;
  here.must("report stored --out new --format json,csv,md,html");
  require_kept(here.json("stored/results.json"), here.json("new/results.json"));
  for (const char* table : {"errors", "rod-f-2-all-measures"}) {
    const std::string file = fmt::format("/tables/{}.json", table);
    require_kept(here.json("stored" + file)["rows"], here.json("new" + file)["rows"]);
  }
  CHECK(text_in(here / "new/tables/claims.md") == text_in(here / "stored/tables/claims.md"));
  CHECK(fs::exists(here / "new/figures/Heat.vl.json"));
  require_kept(here.json("compare.json"), Json::parse(here.must("compare stored --baseline fdm --json")));

  // The initial value is known, and each stored solution of heat has it built in or at a node.
  here.write("points.csv", "x,t\n0.5,0\n");
  const Json runs = here.json("stored/results.json")["runs"];
  int evaluated = 0;
  for (const Json& run : runs) {
    if (run["status"] != "ok") continue;
    const std::string table =
        here.must(fmt::format("eval stored/runs/{}.json --points points.csv", run["id"].get<std::string>()));
    if (run["problem"] == "heat") CHECK_THAT(std::stod(table.substr(table.rfind(',') + 1)), WithinAbs(1, 1e-12));
    ++evaluated;
  }
  CHECK(evaluated == 7);
}

TEST_CASE("the methods that 0.2.0 scaffolded build and run unchanged") {
  const Release here;
  const std::string method = GENERATE("halton --set lbfgs_steps=50", "skips --set lbfgs_steps=50", "torchy");
  CHECK(error_of(Json::parse(here.must("solve poisson-sine --set steps=400 --json --method ./" + method))) < 0.2);
}

TEST_CASE("a Python method of 0.2.0 is handed no problem that it would misread") {
  const Release here;
  const std::string line = "equation = '-u_xx + k*u = 1'\n[domain]\nx = [0, 1]\n";
  const std::string constant = "[parameters]\nk = 1\n";
  here.write("k.csv", "x,k\n0,1\n1,2\n");
  const auto [problem, feature] = GENERATE_REF(
      table<std::string, std::string>({{line + constant + "[boundary]\nall = 'periodic'", "periodic"},
                                       {line + "[fields]\nk = 'k.csv'\n[boundary]\nall = 'u = 0'", "fields"},
                                       {"equation = 'u_xx = 0'\nconstraints = [{at = [0.5], condition = 'u = "
                                        "1'}]\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u_n = 0'",
                                        "constraints"},
                                       {text_in(source_folder / "share/contract/8-shape.toml"), "shapes"}}));
  here.write("p.toml", problem);
  const Json record = Json::parse(here.run("solve p.toml --method ./torchy --json").output);
  CHECK(record["status"] == "unsupported");
  CHECK_THAT(record["message"].get<std::string>(), ContainsSubstring(feature));
}
