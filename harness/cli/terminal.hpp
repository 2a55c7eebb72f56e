#pragma once

#include <memory>
#include <string>

#include "core/observer.hpp"

namespace pdetrial::harness {

/// The program's end of an `Observer`. Notices go to standard error and, if that is a terminal, so does a bar with the
/// time left. Work is cancelled once `interrupted`.
class Terminal {
 public:
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  [[nodiscard]] const Observer& observer() const { return observer_; }
  /// Takes the bar away, before other output.
  void clear();

 private:
  struct Bar;

  void show(double fraction, const std::string& activity);

  std::unique_ptr<Bar> bar_;
  Observer observer_;
};

/// The columns of the terminal on standard output; 120 in a pipe.
std::size_t output_width();

}  // namespace pdetrial::harness
