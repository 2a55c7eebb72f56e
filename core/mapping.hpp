#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/value.hpp"

/// Between structs and JSON. A type's fields are listed once, and writing, reading and looking up by a dotted path all
/// follow from that list:
///
///     template <>
///     struct Mapping<Probe> {
///       static void fields(auto& probe, auto&& field) {
///         field("at", probe.at);
///         field("values", probe.values);
///       }
///     };
///
/// An enumeration has `names`, in the order of its values. A type that fits neither has its own `write` and `read`.
/// Numbers, text, `Value`, `Json`, and optionals, lists and maps of all these need nothing.
namespace pdetrial {

template <class T>
struct Mapping {};

/// An optional field may always be missing, and is written as null when it is empty.
enum class Presence : std::uint8_t {
  required,
  /// It may be missing, and then keeps its default.
  defaulted,
  /// The same, and it is not written while it is empty.
  unless_empty,
};

/// JSON that does not fit its type. It names the first field that does not.
class Misfit : public InputError {
 public:
  explicit Misfit(std::string path = {})
      : InputError("its '{}' is missing or of the wrong type", path),
        path_(std::make_shared<std::string>(std::move(path))) {}

  /// The same fault, as the object sees it that holds the faulty part under `name`.
  [[nodiscard]] Misfit within(std::string_view name) const {
    return Misfit(fmt::format("{}{}{}", name, path_->empty() ? "" : ".", *path_));
  }

 private:
  std::shared_ptr<const std::string> path_;  // so that a copy cannot throw
};

/// A whole number becomes an integer.
Json json_of_value(const Value& value);
/// A list or an object becomes its text.
Value value_of_json(const Json& json);

namespace mapping {

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept List = std::ranges::range<T> && !Map<T> && !std::same_as<T, std::string> && !std::same_as<T, Json>;
template <class T>
concept Custom = requires(const T& value) { Mapping<T>::write(value); };
template <class T>
concept Struct = std::is_class_v<T> && requires(T& value) { Mapping<T>::fields(value, [](auto&&...) {}); };

template <class T>
bool is_empty(const T& value) {
  if constexpr (Optional<T>) {
    return !value;
  } else if constexpr (std::ranges::range<T>) {
    return value.empty();
  } else {
    return false;
  }
}

inline void require(bool fits) {
  if (!fits) throw Misfit();
}

/// "a.b.c" as "a" and "b.c".
inline std::pair<std::string_view, std::string_view> split_path(std::string_view path) {
  const std::size_t dot = path.find('.');
  return {path.substr(0, dot), dot == std::string_view::npos ? "" : path.substr(dot + 1)};
}

}  // namespace mapping

template <class Enumeration>
std::string_view name_in_json(Enumeration value) {
  return Mapping<Enumeration>::names.at(static_cast<std::size_t>(value));
}

/// A number that is not finite becomes null.
template <class T>
Json json_of(const T& value) {
  if constexpr (mapping::Custom<T>) {
    return Mapping<T>::write(value);
  } else if constexpr (mapping::Struct<T>) {
    Json object = Json::object();
    Mapping<T>::fields(value, [&](const char* name, const auto& member, Presence presence = Presence::required) {
      if (presence != Presence::unless_empty || !mapping::is_empty(member)) object[name] = json_of(member);
    });
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return name_in_json(value);
  } else if constexpr (mapping::Optional<T>) {
    return value ? json_of(*value) : Json();
  } else if constexpr (mapping::Map<T>) {
    Json object = Json::object();
    for (const auto& [name, entry] : value) object[name] = json_of(entry);
    return object;
  } else if constexpr (mapping::List<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(json_of(item));
    return list;
  } else if constexpr (std::same_as<T, Value>) {
    return json_of_value(value);
  } else if constexpr (std::floating_point<T>) {
    return std::isfinite(value) ? Json(value) : Json();
  } else {
    return value;
  }
}

/// Into a value that is as it was made. Throws Misfit. Entries that the type does not have are passed over.
template <class T>
void read_json(const Json& json, T& value) {
  using mapping::require;
  if constexpr (mapping::Custom<T>) {
    Mapping<T>::read(json, value);
  } else if constexpr (mapping::Struct<T>) {
    require(json.is_object());
    Mapping<T>::fields(
        value, [&]<class Member>(std::string_view name, Member& member, Presence presence = Presence::required) {
          try {
            const auto found = json.find(name);
            require(found != json.end() || presence != Presence::required || mapping::Optional<Member>);
            if (found != json.end()) read_json(*found, member);
          } catch (const Misfit& misfit) {
            throw misfit.within(name);
          }
        });
  } else if constexpr (std::is_enum_v<T>) {
    require(json.is_string());
    const auto found = std::ranges::find(Mapping<T>::names, json.get_ref<const std::string&>());
    require(found != Mapping<T>::names.end());
    value = static_cast<T>(found - Mapping<T>::names.begin());
  } else if constexpr (mapping::Optional<T>) {
    if (json.is_null()) return;
    typename T::value_type inner{};
    read_json(json, inner);
    value = std::move(inner);
  } else if constexpr (mapping::Map<T>) {
    require(json.is_object());
    for (const auto& [name, entry] : json.get_ref<const Json::object_t&>())
      read_json(entry, value.try_emplace(value.end(), name)->second);
  } else if constexpr (mapping::List<T>) {
    require(json.is_array());
    value.clear();
    for (const Json& entry : json) {
      typename T::value_type item{};
      read_json(entry, item);
      value.insert(value.end(), std::move(item));
    }
  } else if constexpr (std::same_as<T, Value>) {
    value = value_of_json(json);
  } else {
    if constexpr (std::same_as<T, std::string>) require(json.is_string());
    if constexpr (std::floating_point<T>) require(json.is_number());
    if constexpr (std::integral<T>) require(std::same_as<T, bool> ? json.is_boolean() : json.is_number_integer());
    json.get_to(value);
  }
}

template <class T>
T from_json(const Json& json) {
  T value{};
  read_json(json, value);
  return value;
}

/// What `json_of` would have at a dotted path. Nothing where it would have no such entry.
template <class T>
std::optional<Value> value_at(const T& value, std::string_view path) {
  const auto [first, rest] = mapping::split_path(path);
  if (path.empty()) return value_of_json(json_of(value));
  if constexpr (mapping::Struct<T>) {
    std::optional<Value> found;
    Mapping<T>::fields(value, [&](std::string_view name, const auto& member, Presence = {}) {
      if (name == first) found = value_at(member, rest);
    });
    return found;
  } else if constexpr (mapping::Optional<T>) {
    return value ? value_at(*value, path) : std::nullopt;
  } else if constexpr (mapping::Map<T> || std::same_as<T, Json>) {
    // A name may itself hold a dot.
    if (const std::string whole(path); value.contains(whole)) return value_at(value.at(whole), "");
    const std::string name(first);
    return value.contains(name) ? value_at(value.at(name), rest) : std::nullopt;
  } else {
    return std::nullopt;
  }
}

}  // namespace pdetrial
