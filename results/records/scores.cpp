#include "results/records/scores.hpp"

#include <array>

namespace pdetrial::results {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json json_of(const std::optional<ErrorNorms>& measured) {
  const ErrorNorms norms = measured.value_or(ErrorNorms());
  Json object{{"l2", or_null(norms.l2)},
              {"relative_l2", norms.relative_l2},
              {"uncertainty", norms.uncertainty},
              {"mse", norms.rms * norms.rms},
              {"rms", norms.rms},
              {"max", norms.max},
              {"reference_rms", norms.reference_rms},
              {"scale", or_null(norms.scale)}};
  for (Json& value : object) {
    if (!measured) value = nullptr;
  }
  return object;
}

}  // namespace

Json to_json(const Scores& scores) {
  Json object{{"error", json_of(scores.error)},
              {"errors", nullptr},
              {"reference", nullptr},
              {"residual",
               {{"mse", or_null(scores.residuals.equations)},
                {"conditions", or_null(scores.residuals.conditions)},
                {"scaled", or_null(scores.residuals.scaled)}}},
              {"solution_max", scores.solution_max},
              {"caveats", Json::array()}};
  object["error"].update({{"pooled_relative_l2", or_null(scores.pooled_relative_l2)},
                          {"nodal_rms", or_null(scores.nodal_rms)},
                          {"lift", or_null(scores.lift)}});
  for (const auto& [name, norms] : scores.errors) (object["errors"][name] = json_of(norms))["unbounded"] = !norms;
  if (scores.reference) {
    constexpr std::array kinds{"exact", "file", "computed"};
    object["reference"] = {{"kind", kinds.at(static_cast<std::size_t>(scores.reference->kind))},
                           {"error", scores.reference->error}};
    if (!scores.reference->origin.empty()) object["reference"]["origin"] = scores.reference->origin;
  }
  for (const CaveatKind kind : scores.caveats)
    object["caveats"].push_back(all_caveats().at(static_cast<std::size_t>(kind)).name);
  return object;
}

}  // namespace pdetrial::results
