#pragma once

#include "problems/case.hpp"

namespace pdetrial::problems {

/// Reads a problem file and makes the checks of `checks.hpp`. `overrides` replace declared parameters.
Case load_case(const TextFile& file, const Parameters& overrides = {});

/// The same, for a built-in name or a path.
Case load_case(const std::string& name, const Parameters& overrides = {});

}  // namespace pdetrial::problems
