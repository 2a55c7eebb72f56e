#include "results/records/mapping.hpp"
#include "results/records/query.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::results;
using namespace pdetrial::tests;

namespace {

/// Gives every field a value, each list an item and each map an entry, by the mapping's own list.
template <class T>
void fill(T& value, double& counter) {
  if constexpr (mapping::Struct<T>) {
    Mapping<T>::fields(value, [&](const char*, auto& member, Presence = {}) { fill(member, counter); });
  } else if constexpr (mapping::Optional<T>) {
    typename T::value_type inner{};
    fill(inner, counter);
    value = inner;
  } else if constexpr (mapping::Map<T>) {
    fill(value["name"], counter);
  } else if constexpr (mapping::List<T>) {
    fill(value.emplace_back(), counter);
  } else if constexpr (std::same_as<T, std::string>) {
    value = fmt::format("text {}", ++counter);
  } else if constexpr (std::same_as<T, Json>) {
    value = {{"list", {1, 2}}, {"inner", {{"number", ++counter}}}};
  } else if constexpr (std::same_as<T, Value> || std::floating_point<T>) {
    value = ++counter + 0.5;
  } else {
    value = static_cast<T>(1);
  }
}

Record whole_record() {
  Record record;
  double counter = 0;
  fill(record, counter);
  return record;
}

std::set<std::string> keys_of(const Json& object) {
  std::set<std::string> keys;
  for (const auto& entry : object.items()) keys.insert(entry.key());
  return keys;
}

void require_same_fields(const Json& value, const Json& schema, const std::string& path) {
  CAPTURE(path);
  if (schema.contains("type")) {
    const std::string kind = value.is_number_integer() ? "integer" : value.type_name();
    CHECK(std::find(schema["type"].begin(), schema["type"].end(), kind) != schema["type"].end());
  }
  if (schema.contains("items")) require_same_fields(value.at(0), schema["items"], path);
  if (schema.contains("additionalProperties"))
    require_same_fields(value.at("name"), schema["additionalProperties"], path);
  if (!schema.contains("properties")) return;
  REQUIRE(keys_of(value) == keys_of(schema["properties"]));
  for (const auto& [name, inner] : value.items())
    require_same_fields(inner, schema["properties"][name], path + "." + name);
}

template <class Enumeration>
Json names_of() {
  return Mapping<Enumeration>::names;
}

}  // namespace

TEST_CASE("the schema has the mapping's fields, and no others") {
  const Json schema = Json::parse(text_in(source_folder / "results/record.schema.json"));
  require_same_fields(to_json(whole_record()), schema, "");
  for (const Json& name : schema["required"]) CHECK(to_json(Record()).contains(name));
  const Json& fields = schema["properties"];
  CHECK(fields["status"]["enum"] == names_of<Status>());
  CHECK(fields["caveats"]["items"]["enum"] == names_of<Caveat>());
  CHECK(fields["reference"]["properties"]["kind"]["enum"] == names_of<ReferenceUsed::Kind>());
  Json terminations = names_of<Termination>();
  terminations.push_back(nullptr);
  CHECK(fields["termination"]["enum"] == terminations);
}

TEST_CASE("a record comes back from JSON as it went") {
  for (const Record& record : {whole_record(), Record()})
    CHECK(to_json(from_json<Record>(Json::parse(dump(to_json(record))))) == to_json(record));
}

TEST_CASE("a dotted path reads what the JSON has there") {
  const Record record = whole_record();
  const Json flat = to_json(record).flatten();
  int compared = 0;
  for (const auto& [pointer, value] : flat.items()) {
    if (std::regex_search(pointer, std::regex(R"(/\d)"))) continue;
    std::string path = pointer.substr(1);
    std::ranges::replace(path, '/', '.');
    CAPTURE(path);
    CHECK(json_of(field(record, path)) == value);
    ++compared;
  }
  CHECK(compared > 70);
  CHECK(field(record, "name") == record.options.at("name"));
  CHECK_FALSE(is_set(field(record, "error.l2.more")));
  CHECK_FALSE(is_set(field(record, "")));
}

TEST_CASE("a record that does not fit names its field") {
  const auto [pointer, value, path] =
      GENERATE(table<std::string, Json, std::string>({{"/error/l2", "big", "error.l2"},
                                                      {"/status", "fine", "status"},
                                                      {"/history/0/step", 1.5, "history.step"},
                                                      {"/machine", nullptr, "machine"},
                                                      {"/caveats", "lift", "caveats"}}));
  Json damaged = to_json(whole_record());
  damaged[Json::json_pointer(pointer)] = value;
  CHECK_THROWS_WITH(from_json<Record>(damaged), ContainsSubstring("its '" + path + "' is"));
}

TEST_CASE("no changed byte of a packed file goes unseen") {
  const Workspace here;
  const Json object{{"after", Json::binary({1, 2, 3, 4})}, {"last", 2.5}};
  write_packed(here / "whole", object);
  CHECK(read_packed(here / "whole") == object);
  const std::string bytes = text_in(here / "whole");
  const std::size_t after_its_name = bytes.find("checksum") + 8;
  for (std::size_t at = after_its_name; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 1;
    here.write("damaged", damaged);
    CHECK_FALSE(read_packed(here / "damaged"));
  }
}
