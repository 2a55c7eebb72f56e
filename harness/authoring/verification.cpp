#include "harness/authoring/verification.hpp"

#include <set>

#include "harness/executors/worker.hpp"
#include "harness/host/installation.hpp"
#include "harness/runs/stored_run.hpp"
#include "problems/files/case_file.hpp"
#include "results/records/store.hpp"

namespace pdetrial::harness {
namespace {

using results::Record;
using Result = Finding::Result;

Result kept_if(bool holds) { return holds ? Result::kept : Result::broken; }

class Verifier {
 public:
  Verifier(const Method& method, const Settings& settings, const std::function<void(const Finding&)>& on_finding,
           const Observer& observer)
      : method_(method), settings_(settings), on_finding_(on_finding), observer_(observer), worker_(scratch_.path()) {}

  bool run() {
    bool solved_any = false;
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(shared_file("contract")), {})) {
      const problems::Case subject = problems::load_case(TextFile::read(file));
      const Record record = solve(subject, 1);
      if (!record.is_ok()) {
        // A method may turn a problem down, with a reason.
        const bool is_excused = !record.counts() && !record.message.empty();
        note({is_excused ? Result::skipped : Result::broken, subject.description,
              fmt::format("{}: {}", results::name_of(record.status), record.message)});
        continue;
      }
      const double error = record.error.relative_l2.value_or(1);
      note({kept_if(error < largest_verified_error), subject.description,
            fmt::format("relative L2 error {:.1e}", error)});
      if (std::exchange(solved_any, true)) continue;
      check_seeds(subject, record);
      check_reloading(subject, record);
    }
    if (!solved_any) note({Result::broken, "solves at least one problem"});
    return !broken_;
  }

 private:
  Record solve(const problems::Case& subject, std::uint64_t seed) {
    store_case(subject, scratch_.path());
    Request request = request_for(subject, method_, {.settings = settings_, .seed = seed});
    request.folder = scratch_.path();
    std::optional<Record> record = worker_.run(request, observer_);
    if (!record) throw Cancelled();
    return std::move(*record);
  }

  void note(const Finding& finding) {
    broken_ = broken_ || finding.result == Result::broken;
    on_finding_(finding);
  }

  [[nodiscard]] bool trains_by_the_clock() const { return settings_.contains("max_seconds"); }

  void check_seeds(const problems::Case& subject, const Record& record) {
    const auto is_the_same_with = [&](std::uint64_t seed) {
      return solve(subject, seed).error.relative_l2 == record.error.relative_l2;
    };
    if (trains_by_the_clock()) {
      note({Result::skipped, "gives the same numbers again", "it trains by the clock"});
    } else {
      note({kept_if(is_the_same_with(1)), "gives the same numbers again"});
    }
    if (record.seed) note({kept_if(!is_the_same_with(2)), "depends on the seed, as it says it does"});
  }

  void check_reloading(const problems::Case& subject, const Record& record) {
    const std::string requirement = "reloads its solution";
    if (!fs::exists(results::Store(scratch_.path()).solution_path(record.id)))
      return note({Result::skipped, requirement, "it saves none"});
    if (trains_by_the_clock()) return;
    try {
      const solvers::Outcome outcome{.solution = load_solution(record, subject, scratch_.path(), true, observer_)};
      const Preparation none;
      const double reloaded = Scorer(subject, none).score(outcome, true, 3).error.relative_l2.value_or(HUGE_VAL);
      const double error = record.error.relative_l2.value_or(0);
      note({kept_if(std::abs(reloaded - error) <= 1e-6 * error + 1e-14), requirement});
    } catch (const std::runtime_error& failure) {
      note({Result::broken, requirement, failure.what()});
    }
  }

  const Method& method_;
  const Settings& settings_;
  const std::function<void(const Finding&)>& on_finding_;
  const Observer& observer_;
  ScratchFolder scratch_;
  Worker worker_;
  bool broken_ = false;
};

}  // namespace

bool verify(const Method& method, const Settings& settings, const std::function<void(const Finding&)>& on_finding,
            const Observer& observer) {
  return Verifier(method, settings, on_finding, observer).run();
}

}  // namespace pdetrial::harness
