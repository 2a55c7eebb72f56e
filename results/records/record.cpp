#include "results/records/record.hpp"

#include "results/records/mapping.hpp"

namespace pdetrial::results {

Json to_json(const Record& record) { return json_of(record); }

std::string_view name_of(Status status) { return name_in_json(status); }

std::string_view name_of(Caveat caveat) { return name_in_json(caveat); }

std::string_view name_of(ReferenceUsed::Kind kind) { return name_in_json(kind); }

std::string name_of(const RunPlan& run) {
  return fmt::format("{}, {}{}", run.problem, run.variant, run.seed ? fmt::format(", seed {}", *run.seed) : "");
}

}  // namespace pdetrial::results
