// A problem file and, after a form feed, the table that it may refer to as data.csv.
#include "harness/process.hpp"
#include "problems/case.hpp"
#include "results/disk.hpp"
#include "tests/fuzz/fuzzer.hpp"

void pdetrial::fuzz::consume(const std::string& input) {
  static const harness::ScratchFolder folder;
  const std::size_t end = input.find('\f');
  if (input.find("data.csv") != std::string::npos)
    results::write_file(folder.path() / "data.csv", input.substr(end + 1));
  // As a copy, it can name no file outside its folder.
  const problems::TextFile file{.path = folder.path() / "problem.toml", .text = input.substr(0, end), .copied = true};
  std::ignore = load_case(file).hash();
}
