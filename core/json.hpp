#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace pdetrial {

using Json = nlohmann::json;

/// JSON text, with bytes that are not UTF-8 replaced.
std::string dump(const Json& value, int indent = -1);

/// Throws InputError where the text is not a whole object, or is nested too deeply to be copied.
Json parse_object(std::string_view text);

/// An object of a few entries as CBOR, with a checksum as its first: damage to binary numbers shows in no other way.
void write_packed(const std::filesystem::path& path, const Json& object);

/// Nothing where the file is missing or damaged. The format does not require the checksum.
std::optional<Json> read_packed(const std::filesystem::path& path);

}  // namespace pdetrial
