#include "harness/methods/plugin.hpp"

#include <dlfcn.h>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"
#include "pdetrial_interface.hpp"

namespace pdetrial::harness {
namespace {

/// The loader answers a path that it has seen with the library that was there then, so a notebook would go on running a
/// method's old code. Each edition therefore spells the same path its own way, with "/" and "./" for its hash's bits.
std::string spelling_of(const fs::path& library, const std::string& edition) {
  std::string path = library.parent_path().string() + "/";
  for (std::uint64_t bits = edition.empty() ? 0 : hash_of(edition); bits != 0; bits /= 2)
    path += bits % 2 == 0 ? "/" : "./";
  return path + library.filename().string();
}

}  // namespace

fs::path build_plugin(const fs::path& folder, const Observer& observer) {
  // One build for each installation and place, since CMake's cache holds both.
  const fs::path build = folder / ".build" / digest(installed_prefix().string() + folder.string() + PDETRIAL_INTERFACE);
  const std::string failure = fmt::format("the method in '{}' does not build", folder.string());
  if (!fs::exists(build / "build.ninja")) {
    observer.say("Building {}", folder.string());
    run_tool({tool("cmake"), "-S", folder, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
              "-DCMAKE_CXX_COMPILER=" + tool("g++").string(),
              "-DCMAKE_PREFIX_PATH=" + tool("").parent_path().parent_path().string(),
              "-Dpdetrial_DIR=" + (installed_prefix() / "lib/cmake/pdetrial").string()},
             failure);
  }
  run_tool({tool("cmake"), "--build", build}, failure);
  return build / "method.so";
}

void require_same_version(const fs::path& library) {
  const std::string bytes = TextFile::read(library).text;
  constexpr std::string_view marker = "pdetrial-plugin-for:";
  const std::size_t at = bytes.find(marker);
  if (at == std::string::npos)
    throw InputError("{} is not a pdetrial plug-in: it lacks PDETRIAL_PLUGIN", library.string());
  if (const std::string_view built_for = bytes.c_str() + at + marker.size(); built_for != PDETRIAL_INTERFACE) {
    throw InputError("the plug-in {} was built for pdetrial {}, and this is {}; build it again", library.string(),
                     built_for, PDETRIAL_INTERFACE);
  }
}

solvers::Methods methods_in(const fs::path& library, const std::string& edition) {
  void* handle = dlopen(spelling_of(library, edition).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "pdetrial_add_methods");
  if (entry == nullptr)
    throw InputError("cannot load {}: {}", library.string(), dlerror());  // NOLINT(concurrency-mt-unsafe)
  solvers::Methods methods;
  reinterpret_cast<void (*)(solvers::Methods&)>(entry)(methods);
  return methods;
}

}  // namespace pdetrial::harness
