#include "harness/host/installation.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "core/hash.hpp"
#include "pdetrial_fingerprints.hpp"

namespace pdetrial::harness {

fs::path installed_prefix() {
  static const fs::path prefix = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&installed_prefix), &library);
    return fs::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return prefix;
}

fs::path program_path() { return installed_prefix() / "bin" / "pdetrial"; }
fs::path shared_file(const std::string& name) { return installed_prefix() / "share" / "pdetrial" / name; }
fs::path python_packages() { return installed_prefix() / PDETRIAL_PYTHON_PACKAGES; }

fs::path tool(const std::string& name) {
  return (installed_prefix() / PDETRIAL_TOOLS / "bin" / name).lexically_normal();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables once threads run
  return value == nullptr ? "" : value;
}

fs::path cache_folder() {
  const std::string chosen = environment("XDG_CACHE_HOME");
  return (chosen.empty() ? fs::path(environment("HOME")) / ".cache" : fs::path(chosen)) / "pdetrial";
}

std::string fingerprint(const std::string& part) {
  static const std::map<std::string, std::string> parts{PDETRIAL_FINGERPRINTS};
  return parts.at(part);
}

std::string version() { return PDETRIAL_VERSION; }

results::Build build_description() {
  return {.version = version(), .commit = PDETRIAL_COMMIT, .compiler = __VERSION__, .libraries = PDETRIAL_LIBRARIES};
}

std::string digest(std::string_view text) { return fmt::format("{:016x}", hash_of(text)); }

}  // namespace pdetrial::harness
