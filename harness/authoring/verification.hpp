#pragma once

#include "harness/methods/registry.hpp"

namespace pdetrial::harness {

/// Each problem of the suite is wrong by well over this if the feature that it tests is ignored.
inline constexpr double largest_verified_error = 0.15;

struct Finding {
  enum class Result : std::uint8_t { kept, skipped, broken };

  Result result;
  std::string requirement;
  std::string detail{};
};

/// Holds a method to what every method must do, whoever wrote it. Returns whether it broke none of that.
bool verify(const Method& method, const Settings& settings, const std::function<void(const Finding&)>& on_finding,
            const Observer& observer = {});

}  // namespace pdetrial::harness
