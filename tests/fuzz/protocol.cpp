// A line from an outside method, read as each kind of message.
#include "harness/methods/outside/protocol.hpp"

#include "tests/fuzz/fuzzer.hpp"

void pdetrial::fuzz::consume(const std::string& input) {
  using namespace harness::outside;
  try {
    const Json message = parse_message(input);
    checkpoint_in(message);
    outcome_in(message);
    values_in(message, 2, 1 + std::ssize(input) % 2);
  } catch (const solvers::RunError&) {
    return;
  }
}
