#include "harness/methods/trust.hpp"

#include <fstream>

#include "harness/host/installation.hpp"

namespace pdetrial::harness {
namespace {

fs::path trust_file(const results::MethodSource& source) {
  const auto or_null = [](const auto& part) { return part.empty() ? Json() : Json(part); };
  return cache_folder() / "trusted" /
         digest(dump({or_null(source.command), or_null(source.folder), or_null(source.library)}));
}

}  // namespace

void trust(const results::MethodSource& source) {
  std::error_code ignored;  // without a cache, `eval` asks for --trust
  fs::create_directories(trust_file(source).parent_path(), ignored);
  const std::ofstream mark(trust_file(source));
}

bool is_trusted(const results::MethodSource& source) { return fs::exists(trust_file(source)); }

}  // namespace pdetrial::harness
