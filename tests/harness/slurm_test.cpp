// The Slurm executor against a mock. `./dev test-slurm` runs it against the real thing.
#include "harness/executors/slurm.hpp"

#include <regex>

#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

struct Cluster : Workspace {
  Cluster() {
    fs::create_directory(*this / "bin");
    for (const char* name : {"sbatch", "squeue", "scontrol"})
      fs::create_symlink(source_folder / "tests/harness/mock_slurm.sh", *this / "bin" / name);
    write("p.toml", "equation = '-u_xx = exp(x)'\n[domain]\nx = [0, 1]\n[boundary]\nall = 'u = 0'");
    write("s.toml",
          "problems = ['p.toml']\ngrids = [5, 6, 7, 8, 9]\n[slurm]\nruns_per_task = 1\ntime = "
          "'UNLIMITED'\n[[methods]]\nmethod = 'fdm'");
  }

  /// Returns the messages.
  std::string submit(const std::string& variables = "") const {  // NOLINT(modernize-use-nodiscard)
    const harness::Finished finished =
        shell(variables + " MOCK=$PWD PATH=$PWD/bin:$PATH pdetrial run s.toml --executor slurm --no-page");
    INFO(finished.errors);
    REQUIRE(finished.status == 0);
    return finished.errors;
  }

  [[nodiscard]] long tasks(const std::string& queue = "queue") const {
    return std::ranges::count(text_in(*this / queue), '\n');
  }
  void end_all_as(const std::string& state) const {
    write("queue", std::regex_replace(text_in(*this / "queue"), std::regex("PENDING"), state));
  }
};

}  // namespace

TEST_CASE("the user's defaults for Slurm's commands make no run go in twice") {
  const Cluster cluster;
  cluster.submit();
  cluster.submit("SQUEUE_PARTITION=other SQUEUE_USERS=other");
  cluster.submit("SLURM_CLUSTERS=far");
  CHECK(cluster.tasks() == 5);

  const Cluster second;
  second.submit("SBATCH_CLUSTERS=far");
  CHECK_THAT(second.submit("SBATCH_CLUSTERS=far") + second.submit(), !ContainsSubstring("Submitted"));
  CHECK(second.tasks("queuefar") == 5);
}

TEST_CASE("runs that Slurm ended are submitted again with the cause") {
  const auto [state, remedy] =
      GENERATE(table<std::string, std::string>({{"TIMEOUT", "raise time"}, {"OUT_OF_MEMORY", "raise memory"}}));
  const Cluster cluster;
  cluster.submit();
  cluster.end_all_as(state);
  CHECK_THAT(cluster.submit(),
             ContainsSubstring("ended as " + state + "; " + remedy) && ContainsSubstring("Submitted"));
}

TEST_CASE("a limit on submitted jobs holds back only what does not fit") {
  const Cluster cluster;
  CHECK_THAT(cluster.submit("MAX_SUBMIT=3"), ContainsSubstring("2 run(s) wait for room"));
  CHECK(cluster.tasks() == 3);
  cluster.submit("MAX_SUBMIT=9");
  CHECK(cluster.tasks() == 5);
}

TEST_CASE("a task finds its reference ready, and keeps to its cores") {
  const Cluster cluster;
  cluster.submit();
  const harness::Finished task = cluster.shell(
      "export XDG_CACHE_HOME=$PWD/empty; cd out/s/slurm/* && SLURM_CPUS_PER_TASK=1 SLURM_ARRAY_TASK_ID=0 sh task.sh; "
      "cat ../../logs/*");
  CHECK_THAT(task.output + task.errors, !ContainsSubstring("computing a reference"));
  const Json record = Json::parse(text_in(*fs::directory_iterator(cluster / "out/s/runs")));
  CHECK(record["reference"]["kind"] == "computed");
  CHECK(record["machine"]["cores"] == 1);
  CHECK(record["machine"]["threads"] == 1);
}

TEST_CASE("short runs are packed into tasks") {
  CHECK(harness::slurm_seconds("90") == 5400);
  CHECK(harness::slurm_seconds("1:30") == 90);
  CHECK(harness::slurm_seconds("2:00:05") == 7205);
  CHECK(harness::slurm_seconds("1-2") == 93600);
  CHECK(harness::slurm_seconds("UNLIMITED") == 0);
  CHECK_THROWS(harness::slurm_seconds("2h"));
  const harness::Variant variant(problems::load_case("heat"), harness::find_method("fdm"), {{"max_seconds", 100.0}});
  const std::vector requests(12, harness::Request{variant.plan(0)});
  CHECK(harness::pack(requests, {}).size() == 2);
  CHECK(harness::pack(requests, {.time = "15"}).size() == 6);
  CHECK(harness::pack(requests, {.runs_per_task = 5}).size() == 3);
}
