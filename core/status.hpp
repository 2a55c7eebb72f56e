#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

/// How a run ends, in the terms that methods and records share.
namespace pdetrial {

enum class Status : std::uint8_t { ok, diverged, timeout, unsupported, failed };

/// Why a method stopped. Whether its result is marked `unconverged` is for the scorer to say.
enum class Termination : std::uint8_t { converged, budget, stalled };

struct PointCounts {
  long interior = 0;
  long boundary = 0;
  long initial = 0;
};

/// Ends a run without a solution.
class RunError : public std::runtime_error {
 public:
  RunError(Status status, const std::string& cause) : std::runtime_error(cause), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace pdetrial
