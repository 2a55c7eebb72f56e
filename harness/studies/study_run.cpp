#include "harness/studies/study_run.hpp"

#include <span>
#include <thread>

#include "harness/executors/local.hpp"
#include "harness/reports/outputs.hpp"
#include "harness/scoring/preparation.hpp"
#include "results/records/folder_lock.hpp"

namespace pdetrial::harness {
namespace {

using results::Record;
using results::Store;

fs::path folder_for(const Study& study, const StudyOptions& options) {
  if (!options.out.empty()) return options.out;
  return fs::path("out") / file_name_for(study.presentation.name + (options.changes.quick ? "-quick" : ""));
}

/// One study in one output folder.
class StudyRun {
 public:
  StudyRun(const TextFile& file, const StudyOptions& options, const Observer& observer)
      : options_(options),
        observer_(observer),
        study_(load_study(file, options.changes, observer)),
        store_(folder_for(study_, options)) {
    if (!options.tables.empty())
      keep_tables(study_, options.tables, [&](const std::string& id) { return fs::exists(store_.record_path(id)); });
  }

  RunsLeft look() {
    records_ = store_.read_all(Store::Damaged::leave_out, observer_);
    if (options_.retry_failed) std::erase_if(records_, [](const auto& entry) { return entry.second.has_failed(); });
    return {missing({}), study_.requests.size()};
  }

  StudyOutcome run() {
    const results::FolderLock lock(store_.folder(), options_.force);
    read_folder();
    if (options_.retry_failed) set_failures_aside();
    store_study();
    prepare_cases(missing(queue_.runs));
    if (options_.executor == Executor::slurm) {
      run_on_slurm();
    } else {
      for (Record& record : run_locally(announced(missing(queue_.runs)), store_, options_.jobs, observer_))
        records_.insert_or_assign(std::string(record.id), std::move(record));
    }
    return conclude();
  }

 private:
  void read_folder() {
    queue_ = read_queue(store_);
    records_ = store_.read_all(Store::Damaged::set_aside, observer_);
  }

  /// Each run once, though the study may list it under several labels.
  [[nodiscard]] std::vector<Request> missing(std::set<std::string> taken) const {
    std::vector<Request> left;
    std::ranges::copy_if(study_.requests, std::back_inserter(left), [&](const Request& request) {
      return !records_.contains(request.plan.id) && taken.insert(request.plan.id).second;
    });
    return left;
  }

  void set_failures_aside() {
    for (const Request& request : study_.requests) {
      const std::string& id = request.plan.id;
      const auto found = records_.find(id);
      if (found == records_.end() || !found->second.has_failed()) continue;
      store_.set_aside(store_.record_path(id), "retried");
      if (fs::exists(store_.log_path(id))) store_.set_aside(store_.log_path(id), "retried");
      records_.erase(found);
    }
  }

  void store_study() {
    for (const problems::Case& subject : study_.cases) store_case(subject, store_.folder());
    listing_ = {study_.presentation};
    listing_.text = study_.text;
    listing_.command = options_.command;
    for (const Request& request : study_.requests) listing_.runs.push_back(results::listed(request.plan));
    fs::create_directories(store_.record_path("").parent_path());
    say_what_changes();
    store_.set_listing(listing_);
  }

  void say_what_changes() const {
    std::set<std::string_view> current;
    long timed_otherwise = 0;
    for (const Request& request : study_.requests) {
      current.insert(request.plan.id);
      const auto found = records_.find(request.plan.id);
      if (found == records_.end()) continue;
      const bool same_threads =
          value_of(found->second.settings, "threads") == value_of(request.plan.settings, "threads");
      if (!same_threads || found->second.repeats != request.repeats) ++timed_otherwise;
    }
    const auto is_dropped = [&](const results::ListedRun& run) {
      return records_.contains(run.id) && !current.contains(run.id);
    };
    const auto before = store_.listing(observer_);
    if (const auto dropped = before ? std::ranges::count_if(before->runs, is_dropped) : 0; dropped > 0)
      observer_.say("{} earlier run(s) are not in this study and leave the tables; their records stay", dropped);
    if (timed_otherwise > 0)
      observer_.say("{} finished run(s) were timed with other threads or repeats; a new --out times them again",
                    timed_otherwise);
  }

  /// Here, so that no run's limits bear on a reference, and no two runs compute the same one.
  void prepare_cases(const std::vector<Request>& requests) const {
    std::set<std::string> wanted;
    for (const Request& request : requests) wanted.insert(request.plan.problem_hash);
    for (const problems::Case& subject : study_.cases) {
      if (wanted.erase(subject.hash()) > 0) prepare_in(store_.folder(), subject, observer_);
    }
  }

  [[nodiscard]] std::vector<Request> announced(std::vector<Request> requests) const {
    if (!requests.empty())
      observer_.say("{}: {} of {} runs to do, in {}", study_.presentation.name, requests.size(), study_.requests.size(),
                    store_.folder().string());
    return requests;
  }

  /// Returns whether some runs must wait for room in the queue.
  bool submit_what_is_left() {
    constexpr int most_submissions = 3;
    std::vector<Request> left = missing(queue_.runs);
    for (const std::string& cause : causes_of_loss(left, queue_, store_)) {
      if (causes_said_.insert(cause).second) observer_.say("{}", cause);
    }
    std::erase_if(left, [&](const Request& request) { return submissions_[request.plan.id] == most_submissions; });
    const std::size_t taken = submit(announced(left), store_, study_.slurm, observer_);
    for (const Request& request : std::span(left).first(taken)) {
      queue_.runs.insert(request.plan.id);
      ++submissions_[request.plan.id];
    }
    if (taken < left.size())
      observer_.say("{} run(s) wait for room under Slurm's limit on submitted jobs (MaxSubmitJobs)",
                    left.size() - taken);
    return taken < left.size();
  }

  /// Submits what is neither done nor queued. If it is to wait, it stays, and submits what is lost a few times more.
  void run_on_slurm() {
    const solvers::Monitor waited;
    while (!observer_.is_cancelled()) {
      const bool held_back = submit_what_is_left();
      if (!options_.wait || (queue_.runs.empty() && !held_back)) return;
      // Each look is a call on the cluster's controller, so they grow rarer.
      const solvers::Monitor pause;
      while (!observer_.is_cancelled() && pause.seconds() < std::min(60.0, 1 + waited.seconds() / 10))
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      read_folder();
    }
  }

  StudyOutcome conclude() {
    StudyOutcome outcome{.folder = store_.folder(), .left = missing({}).size(), .queued = queue_.runs.size()};
    results::Results& results = outcome.results;
    results.records = listed_records(listing_, std::move(records_));
    results.listing = std::move(listing_);
    if (results.records.empty()) return outcome;
    for (const Record& record : results.records) results.folder_of_id[record.id] = store_.folder();
    outcome.report = make_report(results.listing, results.records);
    outcome.has_page = outcome.left == 0 && options_.with_page;
    update_outputs(results, outcome.report, store_.folder(), outcome.has_page, observer_);
    if (const auto failed = std::ranges::count_if(results.records, &Record::has_failed); failed > 0)
      observer_.say("{} run(s) did not succeed; their records say why, and --retry-failed tries them again", failed);
    return outcome;
  }

  const StudyOptions& options_;
  const Observer& observer_;
  Study study_;
  Store store_;
  results::RecordsById records_;
  results::Listing listing_;
  Queue queue_;
  /// To Slurm, by this call and by id.
  std::map<std::string, int> submissions_;
  std::set<std::string> causes_said_;
};

}  // namespace

StudyOutcome run_study(const TextFile& file, const StudyOptions& options, const Observer& observer) {
  if (options.jobs < 1) throw InputError("jobs must be 1 or more, not {}", options.jobs);
  return StudyRun(file, options, observer).run();
}

std::string progress_of(const StudyOutcome& outcome) {
  return fmt::format("{} of {} runs are done{}", outcome.results.records.size(), outcome.results.listing.runs.size(),
                     outcome.queued > 0 ? ", and Slurm has tasks waiting or running" : "");
}

RunsLeft runs_left(const TextFile& file, const StudyOptions& options, const Observer& observer) {
  return StudyRun(file, options, observer).look();
}

}  // namespace pdetrial::harness
