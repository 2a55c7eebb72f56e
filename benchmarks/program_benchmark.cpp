// The commands as users call them, each as a whole process, at a usual size and at ten times that.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"

namespace {

using namespace pdetrial;

/// Times `pdetrial ARGUMENTS` in a scratch folder, in which the shell has first run `setup`.
void time_command(benchmark::State& state, const std::string& setup, const std::string& arguments) {
  const ScratchFolder folder;
  const auto shell = [&](const std::string& script) {
    const std::string prelude =
        fmt::format("set -e; pdetrial() {{ {} \"$@\"; }}; ", harness::shell_word(harness::program_path()));
    const harness::Finished finished = harness::run_command({"sh", "-c", prelude + script}, folder.path());
    if (finished.status != 0) state.SkipWithError(finished.errors);
  };
  shell(setup);
  for ([[maybe_unused]] auto iteration : state) shell("pdetrial " + arguments);
}

/// Writes s.toml: a study of this many tiny runs, which are all different.
std::string tiny_study(int runs) {
  return fmt::format(R"sh(
    printf '%s\n' 'equation = "u_xx = exact"' 'exact = "sin(3*x)"' '[domain]' 'x = [0, 1]' > p.toml
    printf '%s\n' '[boundary]' 'all = "u = exact"' >> p.toml
    printf '%s\n' 'problems = ["p.toml"]' 'grids = [8, 9, 10, 11, 12]' 'seeds = {}' '[[methods]]' > s.toml
    printf '%s\n' 'method = "random-features"' 'width = [4, 5]' 'threads = 1' '[[methods]]' 'method = "fdm"' >> s.toml
  )sh",
                     runs / 10);
}

void add(const std::string& name, const std::string& setup, const std::string& arguments, bool once = false) {
  auto* benchmark = benchmark::RegisterBenchmark("program/" + name, time_command, setup, arguments);
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond);
  if (once) benchmark->Iterations(1);
}

[[maybe_unused]] const bool registered = [] {
  for (const char* arguments : {"--version", "check heat", "check von-karman", "solve heat --method fdm --grid 25"})
    add(arguments, "", arguments);
  for (const auto& [method, usual, large] : {std::tuple("fdm", 100, 316), {"fem", 33, 104}, {"spectral", 25, 45}}) {
    for (const char* problem : {"wave", "helmholtz", "kovasznay"}) {
      for (const int grid : {usual, large})
        add(fmt::format("solve/{}/{}/{}", method, problem, grid), "",
            fmt::format("solve {} --method {} --grid {}", problem, method, grid));
    }
  }
  for (const char* method :
       {"pydens", "neurodiffeq", "nangs", "meshfree", "gauss-newton", "pinn", "pinn-rar", "dgm", "random-features"}) {
    add(fmt::format("solve/{}/helmholtz", method), "", fmt::format("solve helmholtz --method {}", method), true);
  }
  add("outside protocol", "pdetrial new method m --from python", "solve heat --method ./m --set steps=1", true);
  for (const int runs : {1000, 10'000}) {
    const std::string done = tiny_study(runs) + "pdetrial run s.toml --no-page";
    add(fmt::format("run/{}", runs), tiny_study(runs), "run s.toml --no-page", true);
    add(fmt::format("resume/{}", runs), done, "run s.toml --no-page", true);
    add(fmt::format("compare/{}", runs), done, "compare out/s --baseline fdm", true);
    add(fmt::format("report/{}", runs), done, "report out/s", true);
    add(fmt::format("eval/{}", 10 * runs),
        fmt::format("pdetrial solve l-shape --method fem --out o; echo x,y > p.csv; seq -f '%g,0.5' 0 {} 1 >> p.csv",
                    0.1 / runs),
        "eval o/runs/*.json --points p.csv");
  }
  return true;
}();

}  // namespace
