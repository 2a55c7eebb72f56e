// The project as a whole: its set-up script and its manual.
#include <regex>

#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

/// Follows a page in an empty folder. A block whose first line is `# NAME.toml` (or .csv, or .py) is saved as that
/// file, and a block of `sh` is run. Returns all that was printed.
std::string follow(const std::string& page, const Workspace& here) {
  std::string printed;
  std::istringstream lines(text_in(source_folder / page));
  for (std::string fence; std::getline(lines, fence);) {
    if (!fence.starts_with("```")) continue;
    std::string block;
    for (std::string line; std::getline(lines, line) && line != "```";) block += line + "\n";
    if (std::smatch name; std::regex_search(block, name, std::regex(R"(^# ([\w/-]+\.(toml|csv|py))\n)")))
      here.write(name[1], block);
    if (fence != "```sh") continue;
    const harness::Finished finished =
        here.shell("set -e\n" + std::regex_replace(block, std::regex(R"(\./pdetrial )"), "pdetrial "));
    INFO(block << finished.output << finished.errors);
    REQUIRE(finished.status == 0);
    printed += finished.output;
  }
  return printed;
}

}  // namespace

TEST_CASE("micromamba is fetched, and kept only with the right checksum") {
  const Workspace here;
  here.write("served/2.9.0-0/micromamba-linux-64", "#!/bin/sh\necho fetched\n");
  harness::Process server({harness::tool("python"), "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"},
                          here / "served");
  std::string greeting;
  REQUIRE(server.read_line(greeting, 60) == harness::Process::Event::done);
  std::smatch port;
  REQUIRE(std::regex_search(greeting, port, std::regex(R"(port (\d+))")));
  const std::string start = fmt::format(
      R"sh(mkdir -p bin; for t in uname mkdir dirname curl wget sha256sum cut rm chmod mv; do ln -sf "$(type -P $t || echo none)" bin/$t; done
    sum=$(sha256sum < served/*/micromamba-linux-64 | cut -d' ' -f1); root=$PWD PATH=$PWD/bin PDETRIAL_MICROMAMBA_RELEASES=http://127.0.0.1:{}
    export no_proxy=127.0.0.1; source {}; )sh",
      port.str(1), harness::shell_word(source_folder / "scripts/setup.sh"));
  const harness::Finished wrong = here.shell(start + "conda_client");
  CHECK(wrong.status == 1);
  CHECK_THAT(wrong.errors, ContainsSubstring("SHA-256"));
  CHECK(fs::is_empty(here / ".tools"));
  CHECK(here.shell(start + "micromamba_sha256=$sum; \"$(conda_client)\"").output == "fetched\n");
}

TEST_CASE("conda is called as its versions before 23.7 allow") {
  const Workspace here;
  here.write("environment.yml", "");
  here.write("bin/conda", R"(#!/bin/sh
case "$*" in *--yes*) exit 2 ;; esac
mkdir "$root/.env"
)");
  const harness::Finished finished =
      here.shell(fmt::format("chmod +x bin/conda; export root=$PWD; source {}; conda_client() {{ echo $root/bin/conda; "
                             "}}; ensure_environment environment.yml .env",
                             harness::shell_word(source_folder / "scripts/setup.sh")));
  CHECK(finished.status == 0);
  CHECK(fs::exists(here / ".env/.made-from"));
}

TEST_CASE("the build fits its jobs to the control group's memory") {
  const Workspace here;
  here.write("proc/meminfo", "MemAvailable: 500000000 kB\n");
  here.write("groups/job/memory.max", "6500000000\n");
  here.write("groups/job/step/memory.max", "max\n");
  here.write("groups/memory/old/memory.limit_in_bytes", "1000000000\n");
  const auto [membership, kilobytes] = GENERATE(
      table<std::string, int>({{"0::/job/step", 6'347'656}, {"4:memory:/old", 976'562}, {"0::/", 500'000'000}}));
  here.write("proc/self/cgroup", membership + "\n");
  const std::string start = "root=$PWD; source " + harness::shell_word(source_folder / "scripts/setup.sh");
  CHECK(here.shell(start + "; usable_memory proc groups").output == fmt::format("{}\n", kilobytes));
  CHECK(here.shell(start + "; nproc() { echo 64; }; usable_memory() { echo 6347656; }; build_jobs").output == "3\n");
}

TEST_CASE("the program needs no glibc after 2.28") {
  const std::string symbols =
      Workspace()
          .shell("objdump -T $(type -P pdetrial) $(find $(dirname $(type -P pdetrial))/../lib -name '*.so')")
          .output;
  int newest = 0;
  for_each_match(symbols, R"(GLIBC_2\.(\d+))",
                 [&](const std::smatch& match) { newest = std::max(newest, std::stoi(match[1])); });
  CHECK(newest > 2);
  CHECK(newest <= 28);
}

TEST_CASE("a change in any subfolder changes its part's fingerprint") {
  const Workspace here;
  here.write("cmake/Fingerprints.cmake", text_in(source_folder / "cmake/Fingerprints.cmake"));
  const auto fingerprint_of = [&](const std::string& part) {
    REQUIRE(here.shell("cmake -Dgenerated=$PWD -P cmake/Fingerprints.cmake").status == 0);
    const std::string all = text_in(here / "pdetrial_fingerprints.hpp");
    return all.substr(all.find('"' + part + '"'), part.size() + 18);
  };
  for (const auto& [part, folder] : {std::pair("shared", "core"),
                                     {"shared", "problems"},
                                     {"shared", "solvers"},
                                     {"fdm", "fdm"},
                                     {"fem", "fem"},
                                     {"neural", "solvers/neural"},
                                     {"spectral", "solvers/spectral"},
                                     {"outside", "harness/methods/outside"},
                                     {"scorer", "harness/scoring"}}) {
    const std::string before = fingerprint_of(part);
    here.write(std::string(folder) + "/far/below/here.cpp", part);
    CHECK(fingerprint_of(part) != before);
  }
}

TEST_CASE("the manual's commands work") {
  const std::string page = GENERATE("docs/problems.md", "docs/methods.md", "docs/studies.md", "docs/fairness.md",
                                    "docs/reports.md", "docs/papers.md", "docs/python.md");
  CHECK_FALSE(follow(page, Workspace()).empty());
}

TEST_CASE("the tutorial leads from a new method to a verdict") {
  const Workspace here;
  const std::string printed = follow("docs/adding-a-method.md", here);
  CHECK_THAT(printed, ContainsSubstring("keeps the contract"));
  for (const std::string name : {"halton", "torchy"}) {
    CHECK(std::regex_search(printed, std::regex("\n" + name + " +(better|worse|no clear difference) ")));
    CHECK(std::ranges::count(text_in(here / name / (name == "halton" ? "method.cpp" : "method.py")), '\n') < 60);
  }

  // A library with another version's marker is refused before it is loaded.
  std::string library = text_in(fs::directory_iterator(here / "halton/.build")->path() / "method.so");
  library.replace(library.find("pdetrial-plugin-for:") + 20, 5, "9.9.9");
  here.write("old.so", library);
  CHECK_THAT(here.refusal("solve heat --method old.so"), ContainsSubstring("old.so was built for pdetrial 9.9.9"));

  // A stranger's record may name any command, so it is not run unasked.
  const std::string id = Json::parse(here.must("solve heat --method ./torchy --set steps=5 --out one --json"))["id"];
  here.write("points.csv", "x,t\n0.5,0.5\n");
  const std::string eval = "XDG_CACHE_HOME=$PWD/other pdetrial eval --points points.csv one/runs/" + id + ".json";
  CHECK_THAT(here.shell(eval).errors, ContainsSubstring("--trust"));
  CHECK(here.shell(eval + " --trust").status == 0);
  here.write("torchy/method.py", std::regex_replace(text_in(here / "torchy/method.py"), std::regex("Tanh"), "Sigmoid"));
  CHECK_THAT(here.refusal("eval --points points.csv one/runs/" + id + ".json"),
             ContainsSubstring("method.py has changed"));
}

TEST_CASE("a plug-in may be compiled for this processor") {
  const Workspace here;
  here.must("new method tuned");
  here.write("tuned/CMakeLists.txt",
             std::regex_replace(text_in(here / "tuned/CMakeLists.txt"), std::regex("pdetrial_add_method"),
                                "add_compile_options(-march=native)\n$&"));
  CHECK(error_of(Json::parse(
            here.must("solve poisson-sine --method ./tuned --set steps=400 --set lbfgs_steps=50 --json"))) < 0.2);
}

TEST_CASE("a plug-in may bring its own module, and may crash") {
  const Workspace here;
  here.must("new method skips --from torch");
  const Json record =
      Json::parse(here.must("solve poisson-sine --method ./skips --set steps=400 --set lbfgs_steps=50 --json"));
  CHECK(record["options"]["engine"] == "torch");
  CHECK(error_of(record) < 0.2);
  here.must("new method broken");
  here.write("broken/method.cpp", std::regex_replace(text_in(here / "broken/method.cpp"),
                                                     std::regex("const Domain& domain"), "__builtin_trap(); $&"));
  here.write("s.toml", "problems = ['heat']\n[[methods]]\nmethod = './broken'\n[[methods]]\nmethod = 'fdm'");
  CHECK_THAT(here.run("run s.toml --no-page").errors, ContainsSubstring("killed by signal"));
  CHECK(here.json("out/s/results.json")["runs"][1]["status"] == "ok");
}
