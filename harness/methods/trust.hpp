#pragma once

#include "results/records/method_source.hpp"

namespace pdetrial::harness {

/// A record can name any command or library. These keep a list, in the cache, of those that this user has run.
void trust(const results::MethodSource& source);
bool is_trusted(const results::MethodSource& source);

}  // namespace pdetrial::harness
