#include "harness/executors/local.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>

#include "harness/executors/interrupt.hpp"
#include "harness/executors/progress.hpp"
#include "harness/executors/worker.hpp"
#include "harness/machine.hpp"

namespace pdetrial::harness {
namespace {

/// Each worker has a thread here, which waits on it.
class Pool {
 public:
  Pool(const std::vector<Request>& requests, const results::Store& store, int jobs,
       const std::function<void(Json)>& on_record)
      : requests_(requests), store_(store), on_record_(on_record), slots_(jobs) {
    for (const Request& request : requests) total_cost_ += expected_seconds(request.record);
  }

  void run() {
    fs::create_directories(store_.log_path("").parent_path());
    std::vector<std::jthread> threads;
    threads.reserve(slots_.size());
    for (Slot& slot : slots_) threads.emplace_back([this, &slot] { work(slot); });
    threads.clear();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Slot {
    bool busy = false;
    /// The most runs there were at once during this one.
    long company = 0;
    double cost_done = 0;
  };

  const Request* take(Slot& slot) {
    const std::scoped_lock lock(mutex_);
    slot.busy = next_ < requests_.size() && !failure_ && !interrupted();
    if (!slot.busy) return nullptr;
    slot.company = 0;
    for (Slot& other : slots_) other.company = std::max(other.company, std::ranges::count_if(slots_, &Slot::busy));
    return &requests_[next_++];
  }

  void show(const Json& record) {
    const double done = std::transform_reduce(slots_.begin(), slots_.end(), 0.0, std::plus(),
                                              [](const Slot& slot) { return slot.cost_done; });
    progress_.show(done / total_cost_, fmt::format("{}/{}  {}", finished_, requests_.size(), name_of_run(record)));
  }

  void work(Slot& slot) try {
    Worker worker(store_.log_path(fmt::format(".worker-{:08x}", std::random_device()())));
    while (const Request* next = take(slot)) {
      Request request = *next;
      request.folder = request.preparations = store_.folder();
      request.threads = threads_for(request, static_cast<int>(slots_.size()));
      const double before = slot.cost_done;
      const auto advance = [&](double fraction) {
        const std::scoped_lock lock(mutex_);
        slot.cost_done = before + fraction * expected_seconds(request.record);
        show(request.record);
      };
      advance(0);
      std::optional<Json> record = worker.run(request, advance);
      if (!record) continue;
      advance(1);
      const std::scoped_lock lock(mutex_);
      (*record)["machine"]["concurrent_runs"] = slot.company;
      store_.add(*record);
      ++finished_;
      if (!results::is_ok(*record) && results::counts(*record)) {
        progress_.say(fmt::format("{}: {}: {}", name_of_run(*record), results::text_of(record->at("status")),
                                  results::text_of(record->at("message"))));
      }
      if (on_record_) on_record_(std::move(*record));
    }
  } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
  }

  const std::vector<Request>& requests_;
  const results::Store& store_;
  const std::function<void(Json)>& on_record_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  Progress progress_;
  std::size_t next_ = 0;
  std::size_t finished_ = 0;
  double total_cost_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::string name_of_run(const Json& record) {
  using results::text_of;
  return fmt::format("{}, {}{}", text_of(record.at("problem")), text_of(record.at("variant")),
                     record.at("seed").is_null() ? "" : ", seed " + text_of(record["seed"]));
}

void run_locally(const std::vector<Request>& requests, const results::Store& store, int jobs,
                 const std::function<void(Json)>& on_record) {
  int most_threads = 1;
  for (const Request& request : requests)
    most_threads = std::max(most_threads, request.record.at("options").value("threads", 1));
  const int fitting = std::max(1, usable_cores() / most_threads);
  if (jobs > fitting)
    fmt::print(stderr, "{} cores have room for {} job(s) at once, not {}\n", usable_cores(), fitting, jobs);
  if (!requests.empty()) Pool(requests, store, std::min(jobs, fitting), on_record).run();
}

}  // namespace pdetrial::harness
