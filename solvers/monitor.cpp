#include "solvers/monitor.hpp"

#include "core/observer.hpp"

namespace pdetrial::solvers {

Monitor::Monitor(std::optional<double> max_seconds, Listeners listeners)
    : max_seconds_(max_seconds), listeners_(std::move(listeners)) {}

double Monitor::seconds() const {
  return std::chrono::duration<double>(stopped_.value_or(Clock::now()) - start_).count();
}

void Monitor::off_clock(const std::function<void()>& action) {
  const Clock::time_point stop = Clock::now();
  stopped_ = stop;
  action();
  stopped_.reset();
  start_ += Clock::now() - stop;
}

void Monitor::checkpoint(const Checkpoint& reached, const Solution& solution) const {
  if (listeners_.checkpoint) listeners_.checkpoint(reached, seconds(), solution);
}

void Monitor::stop_if_cancelled() const {
  if (listeners_.cancelled && listeners_.cancelled()) throw Cancelled();
}

void Monitor::progress(double fraction) {
  constexpr double interval = 0.25;
  stop_if_cancelled();
  if (!listeners_.progress || seconds() < last_progress_ + interval) return;
  last_progress_ = seconds();
  off_clock([&] { listeners_.progress(fraction); });
}

}  // namespace pdetrial::solvers
