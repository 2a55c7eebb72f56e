#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// A record is JSON, as results/record.schema.json describes it. These are the ways to read one.
namespace pdetrial::results {

using Json = nlohmann::json;
using Records = std::vector<Json>;

inline constexpr int format_version = 1;

/// Options that decide how a run is hosted, and not its result.
inline constexpr std::array neutral_options{"threads", "time_limit", "memory_limit"};

/// The value at a dotted path such as "error.l2", or else that of the option or parameter of this name, or else null.
const Json& field(const Json& record, std::string_view path);
std::optional<double> number(const Json& record, std::string_view path);
/// A value as a table shows it: no quotes, and no decimals on a whole number.
std::string text_of(const Json& value);
/// JSON text, with bytes that are not UTF-8 replaced.
std::string dump(const Json& value, int indent = -1);

bool is_ok(const Json& record);
/// Whether the run says something about its method: it is not `unsupported`.
bool counts(const Json& record);

/// What a reader must know before quoting a run's error.
struct Caveat {
  std::string_view name;
  std::string_view mark;
  std::string_view meaning;
  /// Whether such an error says nothing about how good the method is.
  bool voids_ranking;
};
/// In the order of `CaveatKind`.
const std::vector<Caveat>& all_caveats();
std::vector<Caveat> caveats_of(const Json& record);
bool can_be_ranked(const Json& record);

/// Gives each record a `variant` and a `case`, so that records which agree in both differ only in their seed.
/// The variant is the label and the options in `swept`, to which it adds any that differ within the label. The case is
/// the problem's name and, where that has several hashes, what tells them apart.
void name_variants(Records& records);
/// The label, with those of the swept options that `shown` does not list.
std::string series_of(const Json& record, const std::vector<std::string>& shown);

}  // namespace pdetrial::results
