#pragma once

#include "problems/toml_file.hpp"
#include "results/record.hpp"

namespace pdetrial::harness {

/// A study's `description`, `protocol`, [[tables]], [[claims]] and [[pictures]] as JSON. They are checked now, so that
/// a mistake in them does not wait for the end of the runs.
results::Json read_presentation(const toml::table& study);

}  // namespace pdetrial::harness
