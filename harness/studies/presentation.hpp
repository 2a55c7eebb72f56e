#pragma once

#include "harness/runs/request.hpp"
#include "problems/files/toml_file.hpp"
#include "results/records/listing.hpp"

namespace pdetrial::harness {

/// A study's `description`, `protocol`, [[tables]], [[claims]] and [[pictures]]. They are checked now, so that a
/// mistake in them does not wait for the end of the runs.
results::Presentation read_presentation(const toml::table& study);

/// Throws InputError where they name a field that none of the study's runs has, or one that could be either of two.
void check_names(const results::Presentation& presentation, const std::vector<Request>& requests);

}  // namespace pdetrial::harness
