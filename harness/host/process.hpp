#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <reproc++/reproc.hpp>
#include <string>
#include <vector>

namespace pdetrial::harness {

using Command = std::vector<std::string>;
/// Changes to the environment that a child inherits. A PATH among them serves to find the command.
using Variables = std::map<std::string, std::string>;
/// The value that takes a variable away. No real one can hold it.
inline const std::string unset(1, '\0');

Variables inherited_variables();

/// A child that is spoken to in lines. Its standard error is ours. It is killed with this object.
class Process {
 public:
  enum class Event : std::uint8_t { done, timeout, closed };

  /// Throws std::system_error where the command cannot be started.
  explicit Process(const Command& command, const std::filesystem::path& folder = {}, const Variables& variables = {});

  [[nodiscard]] int id() const { return id_; }
  Event write_line(std::string line, double seconds);
  /// A line that is not whole when the time is up is kept for the next call.
  Event read_line(std::string& line, double seconds);
  /// Closes the child's input, waits a little for it to end, then kills it. Returns its status: 128 + N for signal N.
  int finish(double seconds);

 private:
  using Clock = std::chrono::steady_clock;
  bool wait_for(int event, Clock::time_point start, double seconds);

  reproc::process child_;
  int id_ = 0;
  std::string unread_;
  std::size_t searched_ = 0;
};

/// Text as one word for a shell, in quotes if it needs them.
std::string shell_word(const std::string& text);

/// "exited with status 3", "was killed by signal 11 (Segmentation fault)"
std::string describe_exit(int status);

struct Finished {
  int status;
  std::string output;
  std::string errors;
};
/// Runs a command to its end.
Finished run_command(const Command& command, const std::filesystem::path& folder = {}, const Variables& variables = {});

/// Runs one of the tools that come with pdetrial, or a command that may call them. If it fails, throws InputError with
/// all that it printed, and then `failure`.
void run_tool(const Command& command, const std::string& failure);

}  // namespace pdetrial::harness
