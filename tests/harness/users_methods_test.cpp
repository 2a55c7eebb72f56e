// A user's method is scored as it is written, and by the rules that hold for built-in ones.
#include <regex>

#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

const std::string line_problem =
    "equation = 'u_xx = exact'\nexact = 'sin(3*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = exact'\n";

/// The method ./m answers with `prediction`, an expression in x, and writes what it was told into m/told.log.
struct PythonMethod : Workspace {
  explicit PythonMethod(const std::string& prediction = "np.sin(3 * x)") {
    write("p.toml", line_problem);
    write("m/method.toml", "command = ['$PYTHON', 'method.py']\n[options]\nnormalise = true");
    write("m/method.py", fmt::format(R"(import json, os
import numpy as np
import pdetrial_method as pm
def solve(task):
    told = dict(options=task.options, extra=task.extra, environment=dict(os.environ))
    with open("told.log", "w") as log:
        json.dump(told, log)
    return pm.Result(lambda x: {}, loss=0)
pm.serve(solve)
)",
                                     prediction));
  }
};

}  // namespace

TEST_CASE("a module's buffers are drawn once, and stored with its weights") {
  const Workspace here;
  here.must("new method fourier --from torch");
  std::string source = text_in(here / "fourier/method.cpp");
  source = std::regex_replace(source, std::regex("activation_\\(network.activation\\) \\{"),
                              "$&\nmix_ = register_buffer(\"B\", torch::randn({network.inputs(), network.inputs()}));");
  source =
      std::regex_replace(source, std::regex("front\\(\\)\\(inputs\\)"), "front()(inputs.matmul(mix_).sin() + inputs)");
  here.write("fourier/method.cpp", std::regex_replace(source, std::regex(" private:"), "$&\ntorch::Tensor mix_;"));
  const Json record = Json::parse(here.must(
      "solve poisson-sine --method ./fourier --set steps=400 --set lbfgs_steps=100 --probe 0.3,0.6 --out o --json"));
  CHECK(error_of(record) < 0.05);
  here.write("points.csv", "x,y\n0.3,0.6\n");
  const std::string table = here.must("eval --points points.csv o/runs/" + record["id"].get<std::string>() + ".json");
  CHECK_THAT(std::stod(table.substr(table.rfind(',') + 1)),
             WithinAbs(record["probes"][0]["values"]["u"].get<double>(), 1e-12));
}

TEST_CASE("an outside method gets its options as they were typed") {
  const PythonMethod here;
  here.must("solve p.toml --method ./m");
  CHECK(here.json("m/told.log")["options"]["normalise"] == true);
  here.must("solve p.toml --method ./m --set normalise=false");
  CHECK(here.json("m/told.log")["options"]["normalise"] == false);
  here.write("s.toml",
             "problems = ['p.toml']\n[[methods]]\nmethod = './m'\nnormalise = [true, false]\nextra = {on = false}");
  here.must("run s.toml --no-page");
  CHECK(here.json("m/told.log")["options"]["normalise"] == false);
  CHECK(here.json("m/told.log")["extra"] == Json{{"on", false}});
  CHECK(here.json("out/s/results.json")["runs"][1]["variant"] == "m normalise=false");
  CHECK_THAT(here.refusal("solve p.toml --method ./m --set normalise=False"), ContainsSubstring("true or false"));
  here.write("s.toml", "problems = ['p.toml']\n[[methods]]\nmethod = './m'\nextra = {limits = [1, nan]}");
  CHECK_THAT(here.refusal("run s.toml"), ContainsSubstring("line 4: nan and inf"));
}

TEST_CASE("an outside method keeps freed memory, as built-in ones do") {
  const PythonMethod here;
  here.must("solve p.toml --method ./m");
  const Json environment = here.json("m/told.log")["environment"];
  CHECK(environment["MALLOC_MMAP_MAX_"] == "0");
  CHECK(environment["MALLOC_TRIM_THRESHOLD_"] == "2147483647");
}

TEST_CASE("a command is started as it is written, and no message shows the environment") {
  const PythonMethod here;
  const std::string wrapper = "#!/bin/sh\nexec python method.py\n";
  for (const auto& [file, command] :
       {std::pair("m/lr=0.1/start", "./lr=0.1/start"), {"m/.venv/bin/own-tool", "own-tool"}}) {
    here.write(file, wrapper);
    fs::permissions(here / file, fs::perms::owner_all);
    here.write("m/method.toml", fmt::format("command = ['{}']", command));
    CHECK(error_of(Json::parse(here.must("solve p.toml --method ./m --json"))) < 1e-14);
  }
  here.write("m/method.toml", "command = ['./a=b']");
  const harness::Finished absent =
      here.shell("TOKEN=hush pdetrial solve p.toml --method ./m --out o; cat o/runs/* o/logs/*");
  CHECK_THAT(absent.output + absent.errors, ContainsSubstring("cannot start") && !ContainsSubstring("hush"));
}

TEST_CASE("unconverged follows one rule for every method") {
  const auto caveats_of = [](const std::string& prediction) {
    return Json::parse(PythonMethod(prediction).must("solve p.toml --method ./m --json"))["caveats"];
  };
  CHECK(caveats_of("x * np.sin(3)") == Json{"unconverged"});
  CHECK(caveats_of("np.sin(3 * x.astype(np.float32))") == Json::array());
  for (const char* method : {"deep-ritz", "pinn", "nangs"}) {
    CAPTURE(method);
    const Json early = solve("poisson-sine", method, {{"steps", 2}, {"lbfgs_steps", 0}});
    CHECK(has_caveat(early, "unconverged"));
    CHECK(early["residual"]["scaled"] > 0.1);
  }
  CHECK_FALSE(has_caveat(solve("poisson-sine", "pinn"), "unconverged"));
}

TEST_CASE("an outside method that does not know of guesses is not scored on a problem with one") {
  const PythonMethod here;
  here.write("p.toml", "guess = 'x'\n" + line_problem);
  CHECK(Json::parse(here.run("solve p.toml --method ./m --json").output)["status"] == "unsupported");
}

TEST_CASE("a header's units do not shift its columns") {
  const Json record = solve(trust_case("comsol-two"), "fem");
  CHECK(error_of(record) < 1e-12);
  const Workspace here;
  here.write("p.toml", text_in(trust_case("comsol-two")));
  here.write("comsol-two.txt", "% x [m]   u (kg/(m s))   p (Pa)   v (m/s)\n0.5 0.5 7 1\n");
  CHECK(error_of(solve(here / "p.toml", "fem")) < 1e-12);
  here.write("comsol-two.txt", "% x   u   total flux   v   p\n0.5 0.5 7 1 9\n");
  CHECK_THAT(here.refusal("check p.toml"), ContainsSubstring("a name must be one word"));
}

TEST_CASE("a parameter that is named as an option is not taken for it") {
  const Workspace here;
  here.write("p.toml",
             "equation = 'u_xx = exact'\nexact = 'sin(width*x)'\n[parameters]\nwidth = 3\n[domain]\nx = [0, "
             "1]\n[boundary]\nall = 'u = exact'");
  const std::string study = "problems = ['p.toml']\n[[methods]]\nmethod = 'nangs'\nsteps = 2\nwidth = [8, 16]\n";
  here.write("s.toml", study);
  CHECK(std::regex_search(here.must("run s.toml --no-page"), std::regex("width 8 +width 16")));
  here.write("s.toml", study + "[[tables]]\nname = 't'\nrows = 'width'\nmetrics = 'loss'");
  CHECK_THAT(here.refusal("run s.toml"), ContainsSubstring("both a parameter and an option"));
}

TEST_CASE("a plug-in that is edited while it builds does not pass for what was built") {
  const Workspace here;
  here.must("new method edited");
  here.write("edited/CMakeLists.txt",
             text_in(here / "edited/CMakeLists.txt") +
                 "add_custom_command(TARGET method POST_BUILD COMMAND echo // >> ${CMAKE_SOURCE_DIR}/method.cpp)\n");
  CHECK_THAT(here.run("solve heat --method ./edited --set steps=1").errors,
             ContainsSubstring("method.cpp has changed"));
}

TEST_CASE("the Python template solves every kind of problem") {
  const Workspace here;
  here.must("new method m --from python");
  here.write("k.csv", "x,y,k\n0,0,1\n0.3,0,1\n1,0,1\n0,1,1\n0.3,1,1.9\n1,1,4\n");
  const std::string square = "[domain]\nx = [0, 1]\ny = [0, 1]\n";
  // Each is far off if its feature is passed over.
  const std::string problem = GENERATE_REF(
      text_in(source_folder / "share/contract/5-periodic.toml"),
      "equation = 'u_xx = exact'\nexact = '5 + cos(pi*x)'\nconstraints = [{at = [0.25], condition = 'u = "
      "exact'}]\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u_n = 0'",
      "equation = 'lap(u) = 0'\nexact = 'log(x^2 + y^2)'\n[domain]\npolygon = [[-1, -1], [2, -1], [0, 2]]\nholes = "
      "[{name = 'h', disk = {center = [0, 0], radius = 0.25}}]\n[boundary]\nall = 'u = exact'",
      "equation = 'diff(k*u_x, x) + diff(k*u_y, y) = 3*(x + y)'\nexact = 'x + y - 1'\n" + square +
          "[fields]\nk = 'k.csv'\n[boundary]\nall = 'u = exact'",
      "equation = 'u_xx = 20*(u^3 - u)'\nguess = '-sin(pi*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'");
  here.write("p.toml", problem);
  CAPTURE(problem);
  CHECK(error_of(Json::parse(here.must("solve p.toml --method ./m --set steps=1500 --json"))) < 0.05);
}
