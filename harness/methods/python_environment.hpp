#pragma once

#include "core/disk.hpp"
#include "core/observer.hpp"

namespace pdetrial::harness {

/// Installs a folder's requirements.txt into its own .venv, which its command then finds first. The environment sees
/// pdetrial's NumPy and PyTorch unless the requirements ask for others.
void install_requirements(const fs::path& folder, const Observer& observer);

}  // namespace pdetrial::harness
