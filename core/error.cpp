#include "core/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace pdetrial {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j]));
      const std::size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
  const std::string message = fmt::format("unknown {} '{}'", kind, name);
  if (known.empty()) return message + "; none is defined";
  const auto distance = [&](const std::string& candidate) { return edit_distance(name, candidate); };
  // Among equally near names, the one that starts most like it.
  const std::string nearest = std::ranges::min(known, {}, [&](const std::string& candidate) {
    return std::pair(distance(candidate), name.end() - std::ranges::mismatch(name, candidate).in1);
  });
  if (2 * distance(nearest) <= name.size()) return fmt::format("{}; did you mean '{}'?", message, nearest);
  return fmt::format("{}; the nearest is '{}', of: {}", message, nearest, fmt::join(known, ", "));
}

}  // namespace pdetrial
