#pragma once

#include <memory>
#include <string>

namespace pdetrial::harness {

/// A bar with the time left, on standard error if that is a terminal. In a pipe it shows nothing.
class Progress {
 public:
  Progress();
  ~Progress();

  void show(double fraction, const std::string& text);
  /// Prints a line above the bar, or alone.
  void say(const std::string& line);

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
};

/// The columns of the terminal on standard output; 120 in a pipe.
std::size_t output_width();

}  // namespace pdetrial::harness
