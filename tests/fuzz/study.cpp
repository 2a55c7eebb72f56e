#include "harness/studies/study.hpp"

#include "harness/host/process.hpp"
#include "tests/fuzz/fuzzer.hpp"

void pdetrial::fuzz::consume(const std::string& input) {
  static const ScratchFolder folder;
  // A study reads, and builds, the folders that it names. These inputs could name one outside the scratch folder.
  if (input.find_first_of("/\\") != std::string::npos || input.find("..") != std::string::npos) return;
  harness::load_study({.path = folder.path() / "study.toml", .text = input}, {.quick = input.size() % 2 == 0});
}
