#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "solvers/solution.hpp"

namespace pdetrial::solvers {

struct Checkpoint {
  long step;
  long residual_evaluations;
  double loss;
};

/// A run's clock, deadline and checkpoints. It tells a method nothing about its error.
class Monitor {
 public:
  struct Listeners {
    std::function<void(const Checkpoint&, double seconds, const Solution&)> checkpoint{};
    std::function<void(double fraction)> progress{};
    /// Whether the caller has asked for the run to be given up.
    std::function<bool()> cancelled{};
  };

  /// Starts the clock.
  explicit Monitor(std::optional<double> max_seconds = std::nullopt, Listeners listeners = none());

  /// Seconds on the clock so far.
  [[nodiscard]] double seconds() const;
  [[nodiscard]] double setup_seconds() const { return setup_seconds_; }
  /// The share of `max_seconds` that is spent; 0 with no limit.
  [[nodiscard]] double time_spent() const { return max_seconds_ ? seconds() / *max_seconds_ : 0; }

  /// What came before counts as `time.setup`, and the rest as `time.solve`.
  void end_setup() { setup_seconds_ = seconds(); }
  /// Runs `action` with the clock stopped. Only for work that the result does not depend on.
  void off_clock(const std::function<void()>& action);
  /// Adds an entry to the history. Call it inside `off_clock`.
  void checkpoint(const Checkpoint& reached, const Solution& solution) const;
  /// Reports the share of the work that is done. It calls `stop_if_cancelled`, so call it at every step.
  void progress(double fraction);
  /// Throws Cancelled if the caller has asked for that.
  void stop_if_cancelled() const;

 private:
  using Clock = std::chrono::steady_clock;

  static Listeners none() { return {}; }

  std::optional<double> max_seconds_;
  Listeners listeners_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> stopped_;
  double setup_seconds_ = 0;
  double last_progress_ = 0;
};

}  // namespace pdetrial::solvers
