#pragma once

#include <functional>

#include "problems/files/toml_file.hpp"
#include "problems/geometry/domain.hpp"

namespace pdetrial::problems {

/// Reads a problem file's [domain]. `number` evaluates a bound or coordinate, which may use parameters.
Domain read_domain(const toml::table& table, const std::function<double(const toml::node&)>& number);

}  // namespace pdetrial::problems
