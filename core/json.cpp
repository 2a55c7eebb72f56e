#include "core/json.hpp"

#include <fstream>
#include <sstream>

#include "core/disk.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace pdetrial {
namespace {

constexpr int deepest_nesting = 64;

/// Copying and writing JSON are recursive. The parser's own depth callback takes quadratic time on long lists.
void require_shallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') {
      ++i;
    } else if (c == '"') {
      in_string = !in_string;
    } else if (!in_string && (c == '[' || c == '{')) {
      if (++depth > deepest_nesting) throw InputError("it is nested too deeply");
    } else if (!in_string && (c == ']' || c == '}')) {
      --depth;
    }
  }
}

// A CBOR object of up to 23 entries is one byte that counts them, and then the entries. So the checksum, which is that
// of the object without it, is put in and taken out without encoding the object again.
constexpr std::size_t most_packed_entries = 22;

std::string checksum_entry(const Json& checksum) {
  std::string object;
  Json::to_cbor({{"checksum", checksum}}, object);
  return object.substr(1);
}

}  // namespace

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_object(std::string_view text) {
  require_shallow(text);
  Json value = Json::parse(text, nullptr, false);
  if (!value.is_object()) throw InputError("it is not whole JSON");
  return value;
}

void write_packed(const fs::path& path, const Json& object) {
  if (object.size() > most_packed_entries) throw std::logic_error("a packed object has too many entries");
  std::string bytes;
  Json::to_cbor(object, bytes);
  bytes.insert(1, checksum_entry(hash_of(bytes)));
  ++bytes[0];
  write_file(path, bytes);
}

std::optional<Json> read_packed(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = std::move(content).str();
  Json object = Json::from_cbor(bytes, true, false);
  if (!object.is_object()) return std::nullopt;
  const auto checksum = object.find("checksum");
  if (checksum == object.end()) return object;
  bytes.erase(1, checksum_entry(*checksum).size());
  --bytes[0];
  if (*checksum != hash_of(bytes)) return std::nullopt;
  object.erase(checksum);
  return object;
}

}  // namespace pdetrial
