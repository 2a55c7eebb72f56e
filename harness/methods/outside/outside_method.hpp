#pragma once

#include "core/observer.hpp"
#include "results/records/method_source.hpp"
#include "solvers/method.hpp"

namespace pdetrial::harness::outside {

/// A method that is another program. Each run starts it anew. The observer is told the lines that it prints among
/// its messages.
std::unique_ptr<solvers::Method> make_method(const results::MethodSource& source, const Observer& observer);

}  // namespace pdetrial::harness::outside
