#include "results/validation.hpp"

#include "problems/error.hpp"

namespace pdetrial::results {
namespace {

/// A shape is an example: a list's first item stands for all, a key that ends in '?' may be missing, and null admits
/// anything. Returns the path of the first part that does not fit.
std::optional<std::string> misfit(const Json& value, const Json& shape) {
  if (shape.is_null()) return std::nullopt;
  if (shape.is_number() ? !value.is_number() : value.type() != shape.type()) return "";
  if (shape.is_array()) {
    for (const Json& item : value) {
      if (auto path = misfit(item, shape[0])) return path;
    }
  } else if (shape.is_object()) {
    for (const auto& [key, inner] : shape.get_ref<const Json::object_t&>()) {
      const std::string_view name = std::string_view(key).substr(0, key.find('?'));
      const auto found = value.find(name);
      if (found == value.end() && key.ends_with('?')) continue;
      if (const auto path = found == value.end() ? "" : misfit(*found, inner))
        return fmt::format("{}{}{}", name, path->empty() ? "" : ".", *path);
    }
  }
  return std::nullopt;
}

void require_shape(const Json& value, const Json& shape) {
  if (const auto path = misfit(value, shape)) throw InputError("its '{}' is missing or of the wrong type", *path);
}

}  // namespace

void validate_record(const Json& record) {
  static const Json shape = Json::parse(R"({
    "format": 1, "id": "", "problem": "", "problem_hash": "", "problem_file": "", "method": "", "label": "",
    "variant": "", "status": "", "message": "", "seed": null, "classical": true, "source": {"name": ""},
    "options": {"grid?": 1}, "parameters": {}, "settings": {}, "time": {}, "error": {}, "swept": [""], "caveats": [""],
    "history": [{}]})");
  require_shape(record, shape);
}

void validate_study(const Json& study) {
  static const Json shape = Json::parse(R"({
    "runs": [{"id": "", "problem?": "", "label?": "", "swept?": [""], "classical?": true}],
    "tables?": [{"name": "", "title?": "", "note?": "", "where": {}, "rows": [""], "columns": [""], "metrics": [""],
                 "printed?": [{"where": {}}]}],
    "claims?": [{"text": "", "undecidable?": ""}],
    "pictures?": [{"title": "", "parts": [{}]}]})");
  static const Json decidable_claim =
      Json::parse(R"({"metric": "", "where": {}, "lower": {}, "than": {}, "across": [""], "factor": 1})");
  require_shape(study, shape);
  for (const Json& claim : field(study, "claims")) {
    if (!claim.contains("undecidable")) require_shape(claim, decidable_claim);
  }
}

NewerFormat::NewerFormat(const std::string& file, const Json& format)
    : std::runtime_error(fmt::format("{} has format {}, and this pdetrial reads up to format {}; use a newer one", file,
                                     text_of(format), format_version)) {}

}  // namespace pdetrial::results
