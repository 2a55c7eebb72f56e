#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <thread>

#include "harness/commands/commands.hpp"
#include "harness/executors/interrupt.hpp"
#include "harness/executors/local.hpp"
#include "harness/executors/progress.hpp"
#include "harness/executors/slurm.hpp"
#include "harness/outputs.hpp"
#include "harness/scoring/preparation.hpp"
#include "problems/error.hpp"
#include "results/escaping.hpp"
#include "results/formats.hpp"

namespace pdetrial::harness {
namespace {

bool has_failed(const Json& record) { return !results::is_ok(record) && results::counts(record); }

/// One study in one output folder.
class StudyRun {
 public:
  explicit StudyRun(const RunArguments& arguments)
      : arguments_(arguments),
        study_(load_study(problems::TextFile::find("studies", "study", arguments.study), arguments.changes)),
        store_(arguments.out.empty()
                   ? fs::path("out") / results::file_name_for(study_.name + (arguments.changes.quick ? "-quick" : ""))
                   : fs::path(arguments.out)) {
    if (!arguments.tables.empty())
      keep_tables(study_, arguments.tables, [&](const std::string& id) { return fs::exists(store_.record_path(id)); });
  }

  int list_what_is_left() {
    records_ = store_.read_all(false);
    if (arguments_.retry_failed) std::erase_if(records_, [](const auto& entry) { return has_failed(entry.second); });
    const std::vector<Request> left = missing({});
    for (const Request& request : left)
      fmt::print("{}  {}\n", request.id(), results::terminal_text(name_of_run(request.record)));
    fmt::print(stderr, "{} of {} runs are left\n", left.size(), study_.requests.size());
    return exit_done;
  }

  int run() {
    pack({}, study_.slurm);  // checks the settings before anything is written
    const results::FolderLock lock(store_.folder(), arguments_.force);
    Queue queue = read_queue(store_);
    records_ = store_.read_all(true);
    if (arguments_.retry_failed) set_failures_aside();
    store_study();
    prepare_cases(missing(queue.runs));
    catch_interrupts();
    if (arguments_.executor == "slurm") {
      run_on_slurm(queue);
    } else {
      run_locally(announced(missing(queue.runs)), store_, arguments_.jobs, [&](Json record) {
        const std::string id = record.at("id");
        records_[id] = std::move(record);
      });
    }
    return conclude(queue.runs.size());
  }

 private:
  [[nodiscard]] std::vector<Request> missing(std::set<std::string> taken) const {
    std::vector<Request> left;
    std::ranges::copy_if(study_.requests, std::back_inserter(left), [&](const Request& request) {
      return !records_.contains(request.id()) && taken.insert(request.id()).second;
    });
    return left;
  }

  void set_failures_aside() {
    for (const Request& request : study_.requests) {
      const auto found = records_.find(request.id());
      if (found == records_.end() || !has_failed(found->second)) continue;
      store_.set_aside(store_.record_path(request.id()), "retried");
      if (fs::exists(store_.log_path(request.id()))) store_.set_aside(store_.log_path(request.id()), "retried");
      records_.erase(found);
    }
  }

  void store_study() {
    for (const problems::Case& subject : study_.cases) store_case(subject, store_.folder());
    listing_ = study_.presentation;
    listing_.update({{"format", results::format_version},
                     {"name", study_.name},
                     {"text", study_.text},
                     {"command", arguments_.command_line}});
    for (const Request& request : study_.requests) listing_["runs"].push_back(results::listing_of(request.record));
    fs::create_directories(store_.record_path("").parent_path());
    say_what_changes();
    store_.set_study(listing_);
  }

  /// Here, so that no run's limits bear on a reference, and no two runs compute the same one.
  void prepare_cases(const std::vector<Request>& requests) const {
    std::set<std::string> wanted;
    for (const Request& request : requests) wanted.insert(request.record.at("problem_hash"));
    for (const problems::Case& subject : study_.cases) {
      if (wanted.erase(subject.hash()) > 0) prepare_in(store_.folder(), subject);
    }
  }

  void say_what_changes() const {
    std::set<std::string> current;
    long timed_otherwise = 0;
    for (const Request& request : study_.requests) {
      current.insert(request.id());
      const auto found = records_.find(request.id());
      if (found == records_.end()) continue;
      const bool same_threads =
          results::field(found->second, "settings.threads") == results::field(request.record, "settings.threads");
      timed_otherwise += same_threads && results::field(found->second, "repeats") == request.repeats ? 0 : 1;
    }
    const Json before = store_.study();
    const Json& listed = results::field(before, "runs");
    const auto dropped = std::count_if(listed.begin(), listed.end(), [&](const Json& run) {
      return records_.contains(run.at("id")) && !current.contains(run.at("id"));
    });
    if (dropped > 0)
      fmt::print(stderr, "{} earlier run(s) are not in this study and leave the tables; their records stay\n", dropped);
    if (timed_otherwise > 0)
      fmt::print(stderr, "{} finished run(s) were timed with other threads or repeats; a new --out times them again\n",
                 timed_otherwise);
  }

  std::vector<Request> announced(std::vector<Request> requests) const {
    if (!requests.empty())
      fmt::print(stderr, "{}: {} of {} runs to do, in {}\n", results::terminal_text(study_.name), requests.size(),
                 study_.requests.size(), store_.folder().string());
    return requests;
  }

  /// Returns whether some runs must wait for room in the queue.
  bool submit_what_is_left(Queue& queue) {
    constexpr int most_submissions = 3;
    std::vector<Request> left = missing(queue.runs);
    for (const std::string& cause : causes_of_loss(left, queue, store_)) {
      if (said_.insert(cause).second) fmt::print(stderr, "{}\n", results::terminal_text(cause));
    }
    std::erase_if(left, [&](const Request& request) { return submissions_[request.id()] == most_submissions; });
    const std::size_t taken = submit(announced(left), store_, study_.slurm);
    for (const Request& request : std::span(left).first(taken)) {
      queue.runs.insert(request.id());
      ++submissions_[request.id()];
    }
    if (taken < left.size())
      fmt::print(stderr, "{} run(s) wait for room under Slurm's limit on submitted jobs (MaxSubmitJobs)\n",
                 left.size() - taken);
    return taken < left.size();
  }

  /// Submits what is neither done nor queued. With --wait it stays, and submits what is lost a few times more.
  void run_on_slurm(Queue& queue) {
    while (!interrupted()) {
      const bool held_back = submit_what_is_left(queue);
      if (!arguments_.wait || (queue.runs.empty() && !held_back)) return;
      // Each look is a call on the cluster's controller, so they grow rarer.
      const solvers::Monitor pause;
      while (!interrupted() && pause.seconds() < std::min(60.0, 1 + waited_.seconds() / 10))
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      queue = read_queue(store_);
      records_ = store_.read_all(true);
    }
  }

  int conclude(std::size_t queued) {
    const std::size_t left = missing({}).size();
    results::Merged merged{
        .records = results::current_records(listing_, std::move(records_)), .study = listing_, .folder_of_id = {}};
    for (const Json& record : merged.records) merged.folder_of_id[record.at("id")] = store_.folder();
    const bool with_page = left == 0 && !arguments_.no_page;
    if (!merged.records.empty()) {
      const results::Report report = results::make_report(merged.study, merged.records);
      if (left == 0) print(report);
      update_outputs(merged, report, store_.folder(), with_page);
    }
    const auto failed = std::ranges::count_if(merged.records, has_failed);
    if (failed > 0)
      fmt::print(stderr, "{} run(s) did not succeed; their records say why, and --retry-failed tries them again\n",
                 failed);
    if (left > 0) {
      fmt::print(stderr, "{}{} of {} runs are done{}. To go on, run the same command again:\n  {}\n",
                 interrupted() ? "Interrupted. " : "", merged.records.size(), study_.requests.size(),
                 queued > 0 ? ", and Slurm has tasks waiting or running" : "", arguments_.command_line);
      return interrupted() ? exit_interrupted : queued > 0 ? exit_done : exit_run_failed;
    }
    fmt::print("Tables: {}\n", (store_.folder() / "tables").string());
    if (with_page) fmt::print("Report: {}\n", (store_.folder() / "report.html").string());
    return failed > 0 ? exit_run_failed : exit_done;
  }

  void print(const results::Report& report) const {
    const Json& specs = listing_.at("tables");
    for (const results::Table& table : report.tables) {
      const auto is_unwanted = [&](const Json& spec) {
        return spec.at("name") == table.name && !spec.value("wanted", true);
      };
      if (std::any_of(specs.begin(), specs.end(), is_unwanted)) continue;
      if (!table.name.ends_with(" all measures") || report.tables.size() == 1)
        fmt::print("{}\n", to_terminal(table, output_width()));
    }
    fmt::print("Protocol\n");
    for (const std::string& line : report.protocol) fmt::print("- {}\n", results::terminal_text(line));
    fmt::print("\n");
  }

  const RunArguments& arguments_;
  Study study_;
  results::Store store_;
  std::map<std::string, Json> records_;
  Json listing_;
  solvers::Monitor waited_;
  /// To Slurm, by this command and by id.
  std::map<std::string, int> submissions_;
  std::set<std::string> said_;
};

}  // namespace

int run(const RunArguments& arguments) {
  StudyRun study(arguments);
  return arguments.dry_run ? study.list_what_is_left() : study.run();
}

}  // namespace pdetrial::harness
