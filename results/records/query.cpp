#include "results/records/query.hpp"

#include "results/records/mapping.hpp"

namespace pdetrial::results {

Value field(const Record& record, std::string_view path) {
  if (path.empty()) return {};
  // `steps` and `points` are both results and options. The options are reached as `options.steps`.
  if (std::optional<Value> value = value_at(record, path)) return std::move(*value);
  if (std::optional<Value> option = value_at(record.options, path)) return std::move(*option);
  return value_at(record.parameters, path).value_or(Value());
}

std::set<std::string> field_paths() {
  Record whole;
  whole.case_name = "case";
  whole.points.emplace();
  whole.reference.emplace().origin = "origin";
  std::set<std::string> paths;
  const Json fields = to_json(whole);
  for (const auto& [name, value] : fields.items()) {
    paths.insert(name);
    if (!value.is_object()) continue;
    for (const auto& inner : value.items()) paths.insert(name + "." + inner.key());
  }
  return paths;
}

bool matches(const Record& record, const Filter& filter) {
  return std::ranges::all_of(filter, [&](const auto& entry) {
    const Value value = field(record, entry.first);
    return !is_set(value) || std::ranges::count(entry.second, value) > 0;
  });
}

std::string format_number(double value, Notation notation) {
  if (notation == Notation::scientific) return fmt::format("{:.2e}", value);
  const bool is_long = std::abs(value) >= 1000 && std::abs(value) < 1e10;
  return is_long ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

const ErrorNorms& Metric::norms_in(const Record& record) const {
  const auto [group, rest] = mapping::split_path(path_);
  if (group != "errors" || !record.errors) return record.error;
  const auto found = record.errors->find(std::string(mapping::split_path(rest).first));
  if (found == record.errors->end()) return record.error;
  return found->second;
}

}  // namespace pdetrial::results
