#pragma once

#include "problems/toml_file.hpp"
#include "results/record.hpp"
#include "solvers/options.hpp"

/// TOML's values as a method gets them. Each throws InputError, with the line, on one that would not arrive as written.
namespace pdetrial::harness {

results::Json json_of(const toml::node& node);
/// The value of the option `name`.
solvers::Value value_of(const toml::node& node, std::string_view name);

}  // namespace pdetrial::harness
