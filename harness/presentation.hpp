#pragma once

#include "harness/request.hpp"
#include "problems/toml_file.hpp"

namespace pdetrial::harness {

/// A study's `description`, `protocol`, [[tables]], [[claims]] and [[pictures]] as JSON. They are checked now, so that
/// a mistake in them does not wait for the end of the runs.
results::Json read_presentation(const toml::table& study);

/// Throws InputError where they name a field that none of the study's runs has.
void check_names(const Json& presentation, const std::vector<Request>& requests);

}  // namespace pdetrial::harness
