#include "harness/executors/local.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/executors/worker.hpp"
#include "harness/host/machine.hpp"

namespace pdetrial::harness {
namespace {

/// Each worker has a thread here, which waits on it. The calling thread alone speaks to the observer.
class Pool {
 public:
  Pool(const std::vector<Request>& requests, const results::Store& store, int jobs)
      : requests_(requests), store_(store), slots_(jobs), working_(jobs) {
    for (const Request& request : requests) total_cost_ += expected_seconds(request.plan);
  }

  results::Records run(const Observer& observer) {
    stopping_ = observer.is_cancelled();
    std::vector<std::jthread> threads;
    try {
      for (Slot& slot : slots_) threads.emplace_back([this, &slot] { work(slot); });
      while (report(observer)) stopping_ = stopping_ || observer.is_cancelled();
    } catch (const std::exception&) {
      stopping_ = true;
      throw;
    }
    if (failure_) std::rethrow_exception(failure_);
    return std::move(records_);
  }

 private:
  struct Slot {
    const Request* request = nullptr;
    /// The most runs that there were at once during this one.
    int concurrent_runs = 0;
    double cost_done = 0;
  };

  /// Waits a moment, and passes on what has happened. Returns whether any worker is still at work.
  bool report(const Observer& observer) {
    std::unique_lock lock(mutex_);
    const bool finished = all_done_.wait_for(lock, std::chrono::milliseconds(50), [&] { return working_ == 0; });
    const std::vector<std::string> failures = std::exchange(unreported_failures_, {});
    double done = 0;
    for (const Slot& slot : slots_) done += slot.cost_done;
    const Request& latest = requests_[std::max<std::size_t>(next_, 1) - 1];
    const std::string activity =
        fmt::format("{}/{}  {}", records_.size(), requests_.size(), results::name_of(latest.plan));
    lock.unlock();
    for (const std::string& failure : failures) observer.say("{}", failure);
    observer.show(done / total_cost_, activity);
    return !finished;
  }

  const Request* take(Slot& slot) {
    const std::scoped_lock lock(mutex_);
    const bool has_work = next_ < requests_.size() && !failure_ && !stopping_;
    slot.request = has_work ? &requests_[next_++] : nullptr;
    slot.concurrent_runs = 0;
    const auto busy =
        static_cast<int>(std::ranges::count_if(slots_, [](const Slot& other) { return other.request != nullptr; }));
    for (Slot& other : slots_) other.concurrent_runs = std::max(other.concurrent_runs, busy);
    return slot.request;
  }

  void run_one(Request request, Worker& worker, Slot& slot) {
    request.folder = store_.folder();
    request.threads = threads_for(request.plan, static_cast<int>(slots_.size()));
    const double before = slot.cost_done;
    const double cost = expected_seconds(request.plan);
    const auto advance = [&](double fraction, const std::string& /*activity*/) {
      const std::scoped_lock lock(mutex_);
      slot.cost_done = before + fraction * cost;
    };
    std::optional<results::Record> record =
        worker.run(request, {.on_progress = advance, .wants_to_stop = [&] { return stopping_.load(); }});
    if (!record) return;
    const std::scoped_lock lock(mutex_);
    slot.cost_done = before + cost;
    record->machine.concurrent_runs = slot.concurrent_runs;
    store_.add(*record);
    if (record->has_failed())
      unreported_failures_.push_back(
          fmt::format("{}: {}: {}", name_of(*record), results::name_of(record->status), record->message));
    records_.push_back(std::move(*record));
  }

  void work(Slot& slot) {
    std::exception_ptr failure;
    try {
      Worker worker(store_.folder());
      while (const Request* request = take(slot)) run_one(*request, worker, slot);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (failure) failure_ = failure;
    --working_;
    all_done_.notify_one();
  }

  const std::vector<Request>& requests_;
  const results::Store& store_;
  double total_cost_ = 0;
  std::atomic<bool> stopping_ = false;

  /// It guards all that follows.
  std::mutex mutex_;
  std::condition_variable all_done_;
  std::vector<Slot> slots_;
  int working_;
  std::size_t next_ = 0;
  results::Records records_;
  std::vector<std::string> unreported_failures_;
  std::exception_ptr failure_;
};

}  // namespace

results::Records run_locally(const std::vector<Request>& requests, const results::Store& store, int jobs,
                             const Observer& observer) {
  int most_threads = 1;
  for (const Request& request : requests)
    most_threads = std::max(most_threads, static_cast<int>(request.plan.number("threads").value_or(1)));
  const int fitting = std::max(1, usable_cores() / most_threads);
  if (jobs > fitting) observer.say("{} cores have room for {} job(s) at once, not {}", usable_cores(), fitting, jobs);
  if (requests.empty()) return {};
  return Pool(requests, store, std::min(jobs, fitting)).run(observer);
}

}  // namespace pdetrial::harness
