#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "harness/cli/commands.hpp"
#include "harness/host/installation.hpp"

namespace pdetrial::harness {

void python_command(const Words& arguments) {
  const fs::path python = tool("python");
  // In a conda environment, the module lies among that Python's own packages.
  if (!fs::equivalent(python.parent_path(), program_path().parent_path())) {
    const std::string others = environment("PYTHONPATH");
    const std::string path = python_packages().string() + (others.empty() ? "" : ":" + others);
    setenv("PYTHONPATH", path.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
  }
  Words command{python};
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + python.string());
}

}  // namespace pdetrial::harness
