// A problem file and, after a form feed, the table that it may refer to as data.csv.
#include "core/disk.hpp"
#include "harness/host/process.hpp"
#include "problems/files/case_file.hpp"
#include "tests/fuzz/fuzzer.hpp"

void pdetrial::fuzz::consume(const std::string& input) {
  static const ScratchFolder folder;
  const std::size_t end = input.find('\f');
  if (input.find("data.csv") != std::string::npos) write_file(folder.path() / "data.csv", input.substr(end + 1));
  // As a copy, it can name no file outside its folder.
  const TextFile file{.path = folder.path() / "problem.toml", .text = input.substr(0, end), .copied = true};
  std::ignore = problems::load_case(file).hash();
}
