#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/error.hpp"

namespace pdetrial::fuzz {

/// Each fuzzer defines this. It may throw InputError; any other exception, crash or long wait is a finding.
void consume(const std::string& input);

}  // namespace pdetrial::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    pdetrial::fuzz::consume({data, data + size});
  } catch (const pdetrial::InputError&) {
    return 0;
  }
  return 0;
}
