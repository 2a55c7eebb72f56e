#include <regex>

#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

TEST_CASE("bad input exits with 2 and names the cause") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>(
      {{"solve haet --method fdm", "did you mean 'heat'"},
       {"solve heat --method fmd", "unknown method 'fmd'"},
       {"solve heat --method fdm --grid 1", "grid must be"},
       {"solve heat --method fdm --grid 3000000", "grid must be"},
       {"solve poisson-3d --method fem --grid 900", "the limit is"},
       {"solve heat --method pinn --layers 64 --width 8000", "the limit is"},
       {"solve heat --method nangs --set learnig_rate=1", "did you mean 'learning_rate'"},
       {"solve heat --method fdm --layers 3", "unknown option 'layers'"},
       {"solve heat --method nangs --set steps=5 --set epochs=5", "not both"},
       {"solve wave --method fdm --param k=2", "unknown parameter 'k'"},
       {"solve heat --method fdm --probe 2,0", "outside the domain"},
       {"solve heat --method fdm --probe 0.5", "2 coordinate"},
       {"solve missing.toml --method fdm", "cannot read"},
       {"solve heat", "--method"},
       {"solve poisson-sine --method deep-ritz --set optimizer=gauss-newton", "sum of squares"},
       {"reproduce --table 7", "no table 7"},
       {"slove", "did you mean 'solve'"},
       {"describe nothing", "unknown name"},
       {"report .", "not an output folder"},
       {"eval none.json --points p.csv", "cannot read"}}));
  const Workspace here;
  CHECK_THAT(here.refusal(arguments), ContainsSubstring(cause));
  CHECK(fs::is_empty(here / "."));
}

TEST_CASE("a bad study names its line") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>(
      {{"problems = ['heat']\ngrids = [1]\n[[methods]]\nmethod = 'fdm'", "line 2: grid must be"},
       {"problems = ['heat']\n[[methods]]\nmethod = 'fem'\ndegre = 2", "line 4: unknown option 'degre'"},
       {"problem = ['heat']\n[[methods]]\nmethod = 'fem'", "did you mean 'problems'"},
       {"problems = ['heat']\n[[methods]]\nmethod = 'fem'\n[[tables]]\nname = 't'\nrows = 'gird'\nmetrics = 'loss'",
        "did you mean 'grid'"},
       {"problems = ['hat']\n[[methods]]\nmethod = 'fem'", "line 1: unknown problem"},
       {"problems = ['heat']\nseeds = 200000\n[[methods]]\nmethod = 'pinn'\nwidth = [8, 9]", "the limit is"}}));
  const Workspace here;
  here.write("s.toml", text);
  CHECK_THAT(here.refusal("run s.toml"), ContainsSubstring(cause));
}

TEST_CASE("the scorer's norms are those of the error") {
  const Workspace here;
  fs::copy(source_folder / "tests/harness/misbehaving.py", here / "m.py");
  here.write("zero/method.toml", "command = ['python3', '../m.py', 'none']");
  here.write("p.toml",
             "equation = 'lap(u) = 0'\nexact = 'x*y'\n[domain]\nx = [0, 2]\ny = [0, 3]\n[boundary]\nall = 'u = exact'");
  const Json record =
      Json::parse(here.must("solve p.toml --method ./zero --grid 3 --json"));  // with seed 0 it answers u = 0
  CHECK_THAT(error_of(record, "l2"), WithinRel(std::sqrt(24.0), 1e-13));
  CHECK_THAT(error_of(record, "rms"), WithinRel(2.0, 1e-13));
  CHECK_THAT(error_of(record, "max"), WithinRel(6.0, 1e-13));
  CHECK_THAT(error_of(record, "nodal_rms"), WithinRel(2.5, 1e-13));
  CHECK_THAT(error_of(record), WithinRel(1.0, 1e-13));
  CHECK_THAT(record["residual"]["conditions"].get<double>(), WithinRel(6.0, 1e-13));
  CHECK(record["residual"]["mse"].is_null());
}

TEST_CASE("a computed reference knows its own error") {
  const std::string rest =
      "equation = '-lap(u) = 2*pi^2*sin(pi*x)*sin(pi*y)'\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\nall = 'u = 0'";
  const Json coarse = solve(rest, "fdm");
  CHECK(coarse["reference"]["kind"] == "computed");
  CHECK_THAT(error_of(coarse), WithinRel(error_of(solve("poisson-sine", "fdm")), 1e-3));
  CHECK(coarse["caveats"].empty());
  // The spectral solution is exact to rounding, so its "error" is the reference's.
  const Json fine = solve(rest, "spectral");
  CHECK(fine["caveats"] == Json{"unresolved"});
  CHECK(error_of(fine) < fine["reference"]["error"]);
  CHECK(error_of(fine) > fine["reference"]["error"].get<double>() / 30);
}

TEST_CASE("a computed reference does not overlook a thin source") {
  const auto with_spike = [](double width) {
    return fmt::format(
        "equation = '-u_xx = 1 + exp(-((x - 0.3)/{0})^2)/({0}*sqrt(pi))'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = "
        "0'",
        width);
  };
  const Json fine = solve(with_spike(1e-3), "fem", {{"grid", 4097}}, 0, {{0.6}});
  CHECK_THAT(fine["probes"][0]["values"]["u"].get<double>(), WithinRel(0.12 + 0.12, 1e-6));  // by Green's function
  CHECK(error_of(fine) < 1e-4);
  // A coarse grid takes in the whole of a source that lies between its nodes.
  for (const double width : {1e-3, 5e-6}) {
    const Json coarse = solve(with_spike(width), "fdm", {{"grid", 16}}, 0, {{0.6}});
    CHECK_THAT(coarse["probes"][0]["values"]["u"].get<double>(), WithinRel(0.12 + 0.12, 1e-6));
    CHECK(coarse["reference"]["error"] < 1e-9);
    CHECK(coarse["caveats"].empty());
  }
}

TEST_CASE("a stored solution of any method is evaluated again, from a moved folder") {
  const std::string method = GENERATE("fdm", "fem", "spectral", "pydens --set steps=20", "dgm --set steps=3");
  const Workspace here;
  here.write("data/k.csv", "x,k\n0,1\n1,2\n");
  here.write("data/ref.csv", "x,t,u\n0.5,0,1\n");
  here.write(
      "a b/é.toml",
      "equation = 'u_t = diff(k*u_x, x)'\ninitial = 'u = sin(pi*x)'\nreference = {file = "
      "'../data/ref.csv'}\n[fields]\nk = '../data/k.csv'\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\nall = 'u = 0'");
  const Json record =
      Json::parse(here.must("solve 'a b/é.toml' --probe 0.3,0.1 --export u.vtk --out first --json --method " + method));
  CHECK(record["error"]["l2"].is_null());
  CHECK(error_of(record, "max") < 1e-3 + (method.starts_with("dgm") ? 2 : 0));
  CHECK_THAT(text_in(here / "u.vtk"),
             ContainsSubstring("POINTS 40401 double") && ContainsSubstring("CELLS 40000 200000"));
  fs::rename(here / "first", here / "moved");
  for (const char* gone : {"data", "a b"}) fs::remove_all(here / gone);
  here.write("points.csv", "t;x\n0,1;0,3\n");
  const std::string table =
      here.must(fmt::format("eval moved/runs/{}.json --points points.csv", record["id"].get<std::string>()));
  REQUIRE(table.starts_with("x,t,u\n0.3,0.1,"));
  CHECK_THAT(std::stod(table.substr(table.rfind(',') + 1)),
             WithinAbs(record["probes"][0]["values"]["u"].get<double>(), 1e-13));
}

TEST_CASE("a tabulated field is the coefficient that it tabulates") {
  const Workspace here;
  here.write("k.csv", "y,x,value\n0,0,1\n0,0.3,1\n0,1,1\n1,1,2\n1,0,1\n1,0.3,1.3\n");
  here.write("p.toml",
             "equation = 'diff(k*u_x, x) + diff(k*u_y, y) = x + y'\nexact = 'x + y'\n[domain]\nx = [0, 1]\ny = [0, "
             "1]\n[boundary]\nall = 'u = exact'\n[fields]\nk = 'k.csv'");
  for (const char* method : {"fdm", "fem", "random-features"}) CHECK(error_of(solve(here / "p.toml", method)) < 1e-8);
  here.write("k.csv", "x,y,k\n0,0,1\n1,1,2\n");
  CHECK_THAT(here.refusal("check p.toml"), ContainsSubstring("rectangular grid"));
}

TEST_CASE("reproduce fills every cell of the survey beside its printed value") {
  const Workspace here;
  CHECK_THAT(here.must("reproduce --quick --no-page"),
             ContainsSubstring("Table 6") && ContainsSubstring("learning_rate="));
  int cells = 0;
  for (int number = 1; number <= 6; ++number) {
    const Json table = here.json(fmt::format("out/survey-quick/tables/table-{}.json", number));
    for (std::size_t column = 0; column < table["columns"].size(); ++column) {
      if (table["columns"][column]["title"] != "MSE") continue;
      for (const Json& row : table["rows"]) {
        cells += row[column]["value"].is_number() && row[column + 1]["value"].is_number() ? 1 : 0;
        if (table["columns"][column]["group"] == "fdm") CHECK(row[column]["value"] < row[column + 1]["value"]);
      }
    }
  }
  CHECK(cells == 129);
  CHECK_THAT(text_in(here / "out/survey-quick/tables/table-5.md"), ContainsSubstring("† the lift alone"));
  CHECK_THAT(here.must("reproduce --quick --no-page --table 1 --with fem"),
             ContainsSubstring("fem") && !ContainsSubstring("Table 2"));
}

TEST_CASE("swapping the plates' moduli scales their deflections") {
  const Workspace here;
  here.must("reproduce meshfree --quick --no-page --table 5");
  const Json rows = here.json("out/meshfree-quick/tables/table-5.json")["rows"];
  std::map<std::string, double> deflection;
  for (const Json& row : rows) deflection[row[0]["text"]] = row[3]["value"];
  CHECK_THAT(deflection.at("plate-left E=3000") / deflection.at("plate-left E=5000"), WithinRel(5.0 / 3, 1e-8));
  CHECK_THAT(deflection.at("plate-right E=5000") / deflection.at("plate-right E=3000"), WithinRel(3.0 / 5, 1e-8));
}

TEST_CASE("new writes files that work, and overwrites none") {
  const Workspace here;
  here.must("new problem rod");
  here.must("new problem front --from burgers");
  here.must("new study sweep");
  CHECK_THAT(here.must("check rod.toml"), ContainsSubstring("parabolic, linear") &&
                                              ContainsSubstring("u_n + 2*u = 0") &&
                                              ContainsSubstring("unsupported: only"));
  here.must("solve front.toml --method fdm");
  CHECK(std::ranges::count(here.must("run sweep.toml --dry-run"), '\n') == 88);
  CHECK_THAT(here.refusal("new problem rod"), ContainsSubstring("there already"));
  for (const char* name : {"heat", "fem", "overview"})
    CHECK_THAT(here.must(std::string("describe ") + name), ContainsSubstring(name));
  CHECK(std::ranges::count(here.must("list methods"), '\n') == 13);
}

TEST_CASE("every built-in method keeps the contract") {
  const std::string method = GENERATE(from_range(harness::built_in_methods()));
  const std::map<std::string, std::string> shorter{{"meshfree", "steps=60"},
                                                   {"gauss-newton", "steps=60"},
                                                   {"pinn", "lbfgs_steps=300"},
                                                   {"pinn-rar", "lbfgs_steps=300"},
                                                   {"dgm", "steps=700"}};
  CHECK_THAT(Workspace().must("verify " + method + (shorter.contains(method) ? " --set " + shorter.at(method) : "")),
             ContainsSubstring("keeps the contract"));
}

TEST_CASE("damage to a stored solution or to study.json is noticed") {
  const Workspace here;
  here.write("points.csv", "x,t\n0.3,0.6\n");
  const std::string id = Json::parse(here.must("solve heat --method fdm --grid 9 --out o --json"))["id"];
  std::string bytes = text_in(here / "o/solutions" / (id + ".cbor"));
  bytes[bytes.size() - 40] ^= 1;  // one bit of a nodal value
  here.write("o/solutions/" + id + ".cbor", bytes);
  CHECK_THAT(here.refusal("eval --points points.csv o/runs/" + id + ".json"), ContainsSubstring("is damaged"));

  here.write("o/study.json", R"({"format": 1, "runs": [{"id": 7}]})");
  const harness::Finished report = here.run("report o --format md");
  CHECK_THAT(report.errors, ContainsSubstring("study.json is damaged: its 'runs.id'"));
  CHECK_THAT(report.output, ContainsSubstring("1 runs"));
}

TEST_CASE("a folder of format 1 always opens") {
  const Workspace here;
  fs::copy(source_folder / "tests/format-1", here / "old", fs::copy_options::recursive);
  here.write("points.csv", "x,y\n0.3,0.6\n");
  int evaluated = 0;
  for (const fs::path& file : fs::directory_iterator(here / "old/runs")) {
    const std::string table = here.must("eval --points points.csv " + file.string());
    CHECK_THAT(std::stod(table.substr(table.rfind(',') + 1)),
               WithinAbs(Json::parse(text_in(file))["probes"][0]["values"]["u"].get<double>(), 1e-12));
    ++evaluated;
  }
  CHECK(evaluated == 7);
  CHECK_THAT(here.must("report old --format json,csv,md,tex,html"), ContainsSubstring("7 runs"));
  CHECK_THAT(here.must("compare old --baseline fem"), ContainsSubstring("too few seeds"));

  const fs::path one = *fs::directory_iterator(here / "old/runs");
  here.write(one, std::regex_replace(text_in(one), std::regex("\"format\": 1"), "\"format\": 2"));
  for (const std::string& command : {std::string("report old"), std::string("compare old --baseline fem"),
                                     "eval --points points.csv " + one.string()}) {
    CHECK_THAT(here.refusal(command), ContainsSubstring("has format 2"));
  }
}

TEST_CASE("eval gives any expression, at points and in files") {
  const Workspace here;
  here.write("p.toml",
             "equation = 'u_xx = 6*x'\nexact = 'x^3'\n[definitions]\nstress = '2*u_x'\n[domain]\nx = [0, "
             "1]\n[boundary]\nall = 'u = exact'");
  here.write("points.csv", "x\n0.25\n");
  here.must("solve p.toml --method fem --set degree=3 --out o");
  const std::string eval = "eval o/runs/*.json --points points.csv";
  const std::string table = here.must(eval + " --expression stress --expression 'diff(u_x, x) - 1' --export s.vtk");
  std::smatch row;
  REQUIRE(std::regex_match(table, row, std::regex("x,stress,\"diff\\(u_x, x\\) - 1\"\n0.25,(.*),(.*)\n")));
  CHECK_THAT(std::stod(row[1]), WithinAbs(0.375, 1e-9));
  CHECK_THAT(std::stod(row[2]), WithinAbs(0.5, 1e-6));
  CHECK_THAT(text_in(here / "s.vtk"), ContainsSubstring("SCALARS diff(u_x,%20x)%20-%201 double"));
  CHECK_THAT(here.refusal(eval + " --expression stres"), ContainsSubstring("did you mean 'stress'"));
  CHECK_THAT(here.refusal(eval + " --expression u_xxx"), ContainsSubstring("up to order 2"));
}

TEST_CASE("one --set or --param takes several assignments, but no problem") {
  const Workspace here;
  const Json record = Json::parse(here.must("solve --set order=4 time_steps=7 wave --param c=3 --method fdm --json"));
  CHECK(record["settings"] == Json{{"order", 4}, {"time_steps", 7}});
  here.write("a=1/p.toml",
             "equation = 'u_xx = 0'\nexact = 'x'\n[parameters]\na = 1\nb = 1\n[domain]\nx = [0, 1]\n[boundary]\nall = "
             "'u = exact'");
  CHECK(Json::parse(here.must("solve --param a=2 b=3 a=1/p.toml --method fdm --json"))["parameters"] ==
        Json{{"a", 2}, {"b", 3}});
}

TEST_CASE("curly quotes are only blamed where they are the fault") {
  const Workspace here;
  here.write("p.toml", "description = 'a “thin” rod'  # it’s fine\nequation = u = 0  # “why”\n");
  CHECK_THAT(here.refusal("check p.toml"), ContainsSubstring("line 2") && !ContainsSubstring("curly"));
  here.write("p.toml", "equation = \"u = 0”\n");
  CHECK_THAT(here.refusal("check p.toml"), ContainsSubstring("curly"));
}

TEST_CASE("a study may hold its problem, and write a path without quotes") {
  const Workspace here;
  here.write("s.toml", R"toml(grids = [5, 9]
[[problems]]
name = "line"
equation = "u_xx = exact"
exact = "sin(x)"
domain = { x = [0, 1] }
boundary = { all = "u = exact" }
[[methods]]
method = "fdm"
[[tables]]
name = "t"
where = { options.grid = 9 }
rows = "grid"
metrics = "error.max"
)toml");
  here.must("run s.toml --no-page");
  CHECK(here.json("out/s/tables/t.json")["rows"].size() == 1);
  CHECK(here.json("out/s/results.json")["runs"][0]["problem"] == "line");
}
