#pragma once

#include "harness/installation.hpp"
#include "solvers/method.hpp"

/// Methods are named by a source, which is JSON so that it can travel with a request and stay in a record:
/// {"name", "code"} for a built-in one, with "library" for a plug-in, or "command" for an outside one.
/// "code" is a hash of the method's sources.
namespace pdetrial::harness {

const std::vector<std::string>& built_in_methods();
/// Of a built-in name. It loads no library.
bool is_classical(const std::string& name);

/// The source of a built-in name, or of a method's folder or library at a path from `base`. A C++ folder is built
/// first.
Json find_method(const std::string& name, const fs::path& base = {});
bool is_built_in(const Json& source);

/// Loads a library on first use. The method lives as long as the process.
const solvers::Method& open_method(const Json& source);

/// The method's own options, and those that the harness gives every method.
std::vector<solvers::Option> options_of(const solvers::Method& method);
/// Checks the settings and fills in every default.
solvers::Options complete_options(const solvers::Method& method, const solvers::Problem& problem,
                                  const solvers::Settings& settings);

/// Whole numbers become integers, and what is unset is left out.
Json to_json(const solvers::Settings& settings);
solvers::Settings settings_from(const Json& object);

}  // namespace pdetrial::harness
