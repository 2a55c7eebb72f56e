// The contract suite: what every method must do, whoever wrote it.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/commands/commands.hpp"
#include "harness/execute.hpp"
#include "harness/executors/worker.hpp"
#include "harness/scoring/scorer.hpp"
#include "results/escaping.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {
namespace {

using results::number;
using results::text_of;

/// Each problem of the suite is wrong by well over this if the feature that it tests is ignored.
constexpr double largest_error = 0.15;

class Verifier {
 public:
  Verifier(Json source, solvers::Settings settings)
      : source_(std::move(source)), settings_(std::move(settings)), worker_(scratch_.path() / "worker.log") {
    fs::create_directories(results::Store(scratch_.path()).log_path("").parent_path());
  }

  int run() {
    const std::set<fs::path> files(fs::directory_iterator(shared_file("contract")), {});
    bool solved_any = false;
    for (const fs::path& file : files) {
      const problems::Case subject = load_case(problems::TextFile::read(file));
      const Json record = solve(subject, 1);
      const std::string message = text_of(record.at("message"));
      if (!results::counts(record)) {
        say(message.empty() ? "FAIL" : "skip", subject.description, "unsupported: " + message);
      } else if (!results::is_ok(record)) {
        say("FAIL", subject.description, fmt::format("{}: {}", text_of(record["status"]), message));
      } else {
        const double error = number(record, "error.relative_l2").value_or(1);
        say(error < largest_error ? "ok" : "FAIL", subject.description, fmt::format("relative L2 error {:.1e}", error));
        if (!std::exchange(solved_any, true)) check_habits(subject, record);
      }
    }
    if (!solved_any) say("FAIL", "solves at least one problem", "");
    fmt::print("{} {} the contract\n", results::terminal_text(text_of(source_.at("name"))),
               failed_ ? "breaks" : "keeps");
    if (failed_ && !settings_.empty())
      fmt::print("An error above {} may only mean that --set cut its budget.\n", largest_error);
    return failed_ ? exit_run_failed : exit_done;
  }

 private:
  Json solve(const problems::Case& subject, std::uint64_t seed) {
    store_case(subject, scratch_.path());
    Request request = Variant(subject, source_, settings_).request(seed);
    request.folder = scratch_.path();
    request.threads = threads_for(request, 1);
    const std::optional<Json> record = worker_.run(request);
    return record ? *record : throw std::runtime_error("interrupted");
  }

  void say(std::string_view result, const std::string& what, const std::string& detail) {
    failed_ = failed_ || result == "FAIL";
    fmt::print("{:<5} {}{}\n", result, what, detail.empty() ? "" : " (" + results::terminal_text(detail) + ")");
    std::fflush(stdout);
  }

  void check_habits(const problems::Case& subject, const Json& record) {
    const auto error_with = [&](std::uint64_t seed) { return number(solve(subject, seed), "error.relative_l2"); };
    const auto error = number(record, "error.relative_l2");
    if (settings_.contains("max_seconds")) {
      say("skip", "gives the same numbers again", "it trains by the clock");
    } else {
      say(error_with(1) == error ? "ok" : "FAIL", "gives the same numbers again", "");
    }
    if (!record.at("seed").is_null())
      say(error_with(2) != error ? "ok" : "FAIL", "depends on the seed, as it says it does", "");
    if (!fs::exists(results::Store(scratch_.path()).solution_path(record.at("id")))) {
      say("skip", "reloads its solution", "it saves none");
    } else if (!settings_.contains("max_seconds")) {
      try {
        const solvers::Outcome outcome{.solution = load_solution(record, subject, scratch_.path(), true)};
        const double reloaded = Scorer(subject, {}).score(outcome, true, 3).error->relative_l2;
        say(std::abs(reloaded - error.value_or(0)) <= 1e-6 * reloaded + 1e-14 ? "ok" : "FAIL", "reloads its solution",
            "");
      } catch (const std::runtime_error& failure) {
        say("FAIL", "reloads its solution", failure.what());
      }
    }
  }

  Json source_;
  solvers::Settings settings_;
  ScratchFolder scratch_;
  Worker worker_;
  bool failed_ = false;
};

}  // namespace

int verify(const std::string& method, const Words& settings) {
  return Verifier(find_method(method), parse_settings(settings)).run();
}

}  // namespace pdetrial::harness
