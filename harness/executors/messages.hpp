#pragma once

#include "harness/runs/request.hpp"

/// What passes between the program and its workers, a line of JSON each. A Slurm task's file holds requests too.
namespace pdetrial::harness {

/// One of its parts is set.
struct Reply {
  std::optional<double> progress{};
  /// The method has started. The process holds this many megabytes that are the scorer's.
  std::optional<double> solving{};
  std::optional<bool> solved{};
  std::optional<results::Record> record{};
  /// What ends the whole study, such as a full disk.
  std::optional<std::string> error{};
};

std::string to_line(const Request& request);
std::string to_line(const Reply& reply);
Request request_in(const std::string& line);
Reply reply_in(const std::string& line);

}  // namespace pdetrial::harness
