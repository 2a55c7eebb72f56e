#include "core/mapping.hpp"
#include "harness/authoring/inspection.hpp"

namespace pdetrial {

template <>
struct Mapping<harness::Inspection::Unknown> {
  static void fields(auto& unknown, auto&& field) {
    field("name", unknown.name);
    field("order_in_space", unknown.order_in_space);
    field("order_in_time", unknown.order_in_time);
    field("offset", unknown.offset);
    field("size", unknown.size);
  }
};

template <>
struct Mapping<harness::Inspection::Place> {
  static void fields(auto& place, auto&& field) {
    field("name", place.name);
    field("conditions", place.conditions);
  }
};

template <>
struct Mapping<harness::Inspection::Support> {
  static void fields(auto& support, auto&& field) {
    field("method", support.method);
    field("applies", support.applies);
    field("reason", support.reason);
  }
};

template <>
struct Mapping<harness::Inspection> {
  static void fields(auto& problem, auto&& field) {
    field("name", problem.name);
    field("description", problem.description);
    field("equations", problem.equations);
    field("type", problem.type);
    field("linear", problem.linear);
    field("unknowns", problem.unknowns);
    field("domain", problem.domain);
    field("parameters", problem.parameters);
    field("conditions", problem.conditions);
    field("reference", problem.reference);
    field("warnings", problem.warnings);
    field("methods", problem.methods);
  }
};

Json harness::to_json(const Inspection& inspection) { return json_of(inspection); }

}  // namespace pdetrial
