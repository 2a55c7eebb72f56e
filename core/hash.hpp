#pragma once

#include <xxhash.h>

#include <cstdint>
#include <ranges>

namespace pdetrial {

/// A hash of a contiguous range's bytes that is the same on every run. Chain hashes through `seed`.
template <std::ranges::contiguous_range Range>
std::uint64_t hash_of(const Range& range, std::uint64_t seed = 0) {
  return XXH64(std::data(range), std::size(range) * sizeof(std::ranges::range_value_t<Range>), seed);
}

}  // namespace pdetrial
