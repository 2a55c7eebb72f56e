#include "harness/methods/python_environment.hpp"

#include "core/error.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"

namespace pdetrial::harness {

void install_requirements(const fs::path& folder, const Observer& observer) {
  const fs::path requirements = fs::absolute(folder) / "requirements.txt";
  if (!fs::exists(requirements)) throw InputError("'{}' has no requirements.txt", folder.string());
  const fs::path venv = fs::absolute(folder) / ".venv";
  observer.say("Installing {} into {}", requirements.string(), venv.string());
  run_tool({tool("python"), "-m", "venv", "--system-site-packages", venv}, "the environment could not be made");
  run_tool({venv / "bin/python", "-m", "pip", "install", "--quiet", "--requirement", requirements},
           "the requirements could not be installed");
}

}  // namespace pdetrial::harness
