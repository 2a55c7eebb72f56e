#pragma once

#include "results/records/record.hpp"

namespace pdetrial::results {

/// One run in a few lines, for a terminal.
std::string summary_of(const Record& record);

}  // namespace pdetrial::results
