#pragma once

#include <fmt/format.h>

#include <exception>
#include <functional>
#include <string>

namespace pdetrial {

/// Thrown out of work whose caller has asked it to stop.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// All that passes between the library and its caller while it works. The library itself prints nothing, and catches no
/// signal. Any part may be left out. Each is called on the thread that called the library.
struct Observer {
  /// Gets a line that a user should see, such as that a record is damaged.
  std::function<void(const std::string&)> on_notice{};
  /// Gets the share of the work that is done, and what is being done.
  std::function<void(double fraction, const std::string& activity)> on_progress{};
  /// Asked often, so it must be quick.
  std::function<bool()> wants_to_stop{};

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) const {
    if (on_notice) on_notice(fmt::format(format, std::forward<Args>(args)...));
  }

  void show(double fraction, const std::string& activity) const {
    if (on_progress) on_progress(fraction, activity);
  }

  [[nodiscard]] bool is_cancelled() const { return wants_to_stop && wants_to_stop(); }

  void stop_if_cancelled() const {
    if (is_cancelled()) throw Cancelled();
  }
};

}  // namespace pdetrial
