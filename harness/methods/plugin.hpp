#pragma once

#include "core/disk.hpp"
#include "core/observer.hpp"
#include "solvers/method.hpp"

/// Methods in shared libraries.
namespace pdetrial::harness {

/// Builds a folder with a CMakeLists.txt, if need be, and returns its library. Throws InputError with the compiler's
/// words.
fs::path build_plugin(const fs::path& folder, const Observer& observer);

/// Throws InputError unless a library was built against this program's headers. It runs none of its code.
void require_same_version(const fs::path& library);

/// Loads a library, which then stays for the life of the process. `edition` tells it from an earlier build at that
/// path.
solvers::Methods methods_in(const fs::path& library, const std::string& edition = {});

}  // namespace pdetrial::harness
