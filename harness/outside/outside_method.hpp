#pragma once

#include "results/record.hpp"
#include "solvers/method.hpp"

namespace pdetrial::harness::outside {

/// A method that is another program. Each run starts it anew.
std::unique_ptr<solvers::Method> make_method(const results::Json& source);

}  // namespace pdetrial::harness::outside
