#include <csignal>
#include <random>
#include <sstream>
#include <thread>

#include "harness/host/machine.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;
using namespace std::chrono_literals;

namespace {

const std::string line_problem =
    "equation = 'u_xx = exact'\nexact = 'sin(3*x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = exact'\n";

/// A workspace with a small problem and the misbehaving method.
struct Lab : Workspace {
  Lab() {
    write("p.toml", line_problem);
    fs::copy(source_folder / "tests/harness/misbehaving.py", *this / "m.py");
  }

  void study(const std::string& top, const std::string& methods) const {
    write("s.toml", "problems = ['p.toml']\n" + top + "\n" + methods);
  }

  [[nodiscard]] std::map<std::string, std::string> records(const std::string& folder = "out/s") const {
    std::map<std::string, std::string> texts;
    std::error_code none;
    for (const fs::path& file : fs::directory_iterator(*this / folder / "runs", none)) {
      if (file.extension() == ".json") texts[file.filename()] = text_in(file);
    }
    return texts;
  }

  [[nodiscard]] long left() const { return std::ranges::count(must("run s.toml --dry-run"), '\n'); }

  [[nodiscard]] std::unique_ptr<harness::Process> start(const std::string& folder = "out/s") const {
    return std::make_unique<harness::Process>(
        harness::Command{harness::program_path(), "run", "s.toml", "--no-page", "--out", folder}, *this / ".");
  }
};

std::string outside(const std::string& fault, const std::string& more = "") {
  return fmt::format("[[methods]]\nlabel = '{0}'\ncommand = ['python3', 'm.py', '{0}']\n{1}\n", fault, more);
}
const std::string fdm = "[[methods]]\nmethod = 'fdm'\n";

bool soon(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 30'000 && !holds(); ++tries) std::this_thread::sleep_for(1ms);
  return holds();
}

void require_gone(const fs::path& pids) {
  std::istringstream numbers(text_in(pids));
  for (int pid = 0; numbers >> pid;) {
    std::error_code gone;
    CHECK(soon([&] { return fs::read_symlink(fmt::format("/proc/{}/exe", pid), gone).empty(); }));
  }
}

}  // namespace

TEST_CASE("a study runs only what has no record") {
  const Lab lab;
  lab.study("seeds = 2\ngrids = [9, 17]", fdm + outside("none"));
  lab.must("run s.toml");
  const auto first = lab.records();
  CHECK(first.size() == 6);
  const auto made = fs::last_write_time(lab / "out/s/report.html");
  lab.must("run s.toml");
  CHECK(fs::last_write_time(lab / "out/s/report.html") == made);

  lab.study("seeds = 3\ngrids = [9, 17]", fdm + "label = 'renamed'\nthreads = 1\n" + outside("none"));
  CHECK(lab.left() == 2);
  lab.must("run s.toml --no-page");
  CHECK(lab.json("out/s/results.json")["runs"][0]["variant"] == "renamed grid=9");
  CHECK_FALSE(fs::exists(lab / "out/s/report.html"));  // it would be stale

  lab.write("p.toml", "# only a comment\n" + line_problem);
  CHECK(lab.left() == 0);
  lab.write("m.py", text_in(lab / "m.py") + "# uses helper\n");
  CHECK(lab.left() == 6);
  lab.must("run s.toml --no-page");
  lab.write("helper.py", "");
  CHECK(lab.left() == 6);

  lab.write("p.toml", line_problem + "left = 'u_x = exact'");
  lab.must("run s.toml --no-page");
  CHECK(lab.json("out/s/results.json")["runs"].size() == 8);
  CHECK(lab.records().size() == 6 + 2 + 6 + 8);
  for (const auto& [name, text] : first) CHECK(lab.records().at(name) == text);
}

TEST_CASE("a study that is killed at any moment resumes to the same results") {
  const Lab lab;
  lab.study("grids = [20, 30, 40, 50, 60, 70, 80, 90, 100, 110]",
            fdm + "order = [2, 4]\n[[methods]]\nmethod = 'fem'\n");
  const solvers::Monitor clock;
  lab.must("run s.toml --no-page --out calm");
  const double duration = clock.seconds();
  const auto errors_in = [&](const std::string& folder) {
    const Json results = lab.json(folder + "/results.json");
    Json errors;
    for (const Json& run : results["runs"]) errors[run["id"].get<std::string>()] = run["error"];
    return errors;
  };
  std::mt19937 random(6);
  int cut_short = 0;
  for (int moment = 0; moment < 50; ++moment) {
    const std::string folder = fmt::format("killed{}", moment);
    auto process = lab.start(folder);
    std::this_thread::sleep_for(std::chrono::duration<double>(duration * static_cast<double>(random() % 1000) / 1000));
    kill(process->id(), SIGKILL);
    process.reset();
    const auto finished = lab.records(folder);
    cut_short += !finished.empty() && finished.size() < 30 ? 1 : 0;
    lab.must("run s.toml --no-page --out " + folder);
    CHECK(errors_in(folder) == errors_in("calm"));
    for (const auto& [name, text] : finished) CHECK(text_in(lab / folder / "runs" / name) == text);
  }
  CHECK(cut_short > 0);
}

TEST_CASE("a method that misbehaves costs its own run alone") {
  const Lab lab;
  lab.study("", outside("crash") + outside("hang", "max_seconds = 0.2") + outside("memory", "memory_limit = 300") +
                    outside("nan") + outside("shape") + outside("version") +
                    "[[methods]]\nlabel = 'absent'\ncommand = ['no-such-program']\n[[methods]]\nmethod = "
                    "'nangs'\nsteps = 1000000000\ntime_limit = 1.5\n" +
                    outside("none") + fdm);
  CHECK(lab.run("run s.toml").status == 1);
  const Json runs = lab.json("out/s/results.json")["runs"];
  const std::vector<std::pair<std::string, std::string>> expected{{"failed", "signal 6"},
                                                                  {"timeout", "did not answer"},
                                                                  {"failed", "memory limit"},
                                                                  {"failed", "NaN"},
                                                                  {"failed", "wrong shape"},
                                                                  {"failed", "protocol 99"},
                                                                  {"failed", "no-such-program"},
                                                                  {"timeout", "time limit"},
                                                                  {"ok", ""},
                                                                  {"ok", ""}};
  REQUIRE(runs.size() == expected.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    CHECK(runs[i]["status"] == expected[i].first);
    CHECK_THAT(runs[i]["message"].get<std::string>(), ContainsSubstring(expected[i].second));
  }
  CHECK(runs[9]["memory_mb"] > 1);
  require_gone(lab / "pids");
  // The log holds the method's prints and, here, all that it was told.
  const std::string log = text_in(lab / "out/s" / runs[8]["log"].get<std::string>());
  CHECK_THAT(log, ContainsSubstring("a print before anything") && ContainsSubstring("\"equations\"") &&
                      !ContainsSubstring("exact") && !ContainsSubstring("p.toml"));
}

TEST_CASE("nothing outlives a study that is stopped") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Lab lab;
  lab.study("", fdm + outside("hang"));
  const auto process = lab.start();
  REQUIRE(soon([&] { return fs::exists(lab / "pids") && fs::file_size(lab / "pids") > 0; }));
  CHECK_THAT(lab.refusal("run s.toml"), ContainsSubstring("another pdetrial command"));
  kill(process->id(), signal);
  CHECK(process->finish(20) == 128 + signal);
  require_gone(lab / "pids");
  CHECK(lab.records().size() == 1);
  if (signal == SIGINT) CHECK(lab.json("out/s/results.json")["runs"].size() == 1);
}

TEST_CASE("a full disk leaves no half record") {
  const Lab lab;
  lab.study("grids = [9, 17, 33]", fdm);
  lab.must("run s.toml --no-page --out calm");
  // A limit on file size makes writes stop short, as a full disk does. It lets the small files through, and no record.
  const harness::Finished full = lab.shell("trap '' XFSZ; ulimit -f 1; pdetrial run s.toml --no-page");
  CHECK(full.status == 1);
  CHECK_THAT(full.errors, ContainsSubstring("cannot write"));
  CHECK(fs::is_empty(lab / "out/s/runs"));
  lab.must("run s.toml --no-page");
  CHECK(lab.records().size() == 3);
}

TEST_CASE("damaged and failed records are set aside, never deleted") {
  const Lab lab;
  lab.study("", fdm + outside("flaky"));
  CHECK(lab.run("run s.toml --no-page").status == 1);
  lab.write("mended", "");
  CHECK(lab.run("run s.toml --no-page").status == 1);
  lab.must("run s.toml --no-page --retry-failed");
  CHECK_FALSE(fs::is_empty(lab / "out/s/retried"));

  const auto [name, text] = *lab.records().begin();
  lab.write("out/s/runs/" + name, text.substr(0, 200));
  CHECK_THAT(lab.run("run s.toml --no-page").errors, ContainsSubstring(name + " is damaged"));
  CHECK(text_in(lab / "out/s/damaged" / name) == text.substr(0, 200));
  CHECK(lab.records().size() == 2);
}

TEST_CASE("solve never puts a failure in place of a result") {
  const Lab lab;
  const std::string command = "solve heat --method nangs --set steps=2000 --out one";
  lab.must(command);
  const auto before = lab.records("one");
  CHECK(lab.run(command + " --set time_limit=0.001").status == 1);
  CHECK(lab.records("one") == before);
}

TEST_CASE("a folder with other things in it is only used when told") {
  const Lab lab;
  lab.study("", fdm);
  lab.write("thesis/results.csv", "mine");
  for (const std::string command : {"run s.toml", "solve heat --method fdm"})
    CHECK_THAT(lab.refusal(command + " --out thesis"), ContainsSubstring("--force"));
  CHECK(text_in(lab / "thesis/results.csv") == "mine");
  lab.must("run s.toml --out thesis --force --no-page");
}

TEST_CASE("jobs share the cores, and records say so") {
  const Lab lab;
  lab.study("seeds = 4\nrepeats = 2", outside("slow"));
  lab.must("run s.toml --jobs 64 --no-page");
  const Json results = lab.json("out/s/results.json");
  for (const Json& run : results["runs"]) {
    CHECK(run["machine"]["threads"].get<int>() * run["machine"]["concurrent_runs"].get<int>() <=
          harness::usable_cores());
    CHECK(run["repeats"] == 2);
  }
  CHECK(results["runs"][0]["machine"]["concurrent_runs"] == std::min(4, harness::usable_cores()));
  lab.write("cg/a/cpu.max", "250000 100000");
  lab.write("cg/a/b/cpu.max", "max 100000");
  lab.write("cg/cpu,cpuacct/c/cpu.cfs_quota_us", "50000");
  lab.write("cg/cpu,cpuacct/c/cpu.cfs_period_us", "100000");
  CHECK(harness::cgroup_quota("0::/a/b\n", lab / "cg") == 2.5);
  CHECK(harness::cgroup_quota("3:cpu,cpuacct:/c\n", lab / "cg") == 0.5);
  CHECK_FALSE(harness::cgroup_quota("0::/\n", lab / "cg"));
}

TEST_CASE("a worker's first run keeps to its threads, like its later ones") {
  const Lab lab;
  const auto error_of_seed_1 = [&](const std::string& seeds) {
    lab.study("seeds = " + seeds, "[[methods]]\nmethod = 'nangs'\nsteps = 300\nthreads = 1");
    fs::remove_all(lab / "out");
    lab.must("run s.toml --no-page");
    return lab.json("out/s/results.json")["runs"].back()["error"];
  };
  CHECK(error_of_seed_1("[1]") == error_of_seed_1("[0, 1]"));
}

TEST_CASE("merged folders count a run once") {
  const Lab lab;
  for (const std::string grids : {"9, 17", "17, 33"}) {
    lab.study("grids = [" + grids + "]", fdm);
    lab.must("run s.toml --no-page --out " + grids.substr(0, 1));
  }
  CHECK_THAT(lab.must("report 9 1 --format csv --out both"), ContainsSubstring("3 runs"));
}
