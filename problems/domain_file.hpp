#pragma once

#include <functional>

#include "problems/domain.hpp"
#include "problems/toml_file.hpp"

namespace pdetrial::problems {

/// Reads a problem file's [domain]. `number` evaluates a bound or coordinate, which may use parameters.
Domain read_domain(const toml::table& table, const std::function<double(const toml::node&)>& number);

}  // namespace pdetrial::problems
