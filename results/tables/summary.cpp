#include "results/tables/summary.hpp"

#include "results/records/query.hpp"
#include "results/tables/escaping.hpp"
#include "results/tables/layout.hpp"

namespace pdetrial::results {
namespace {

using Numbers = std::initializer_list<std::pair<const char*, std::optional<double>>>;

/// Those that the run has, each after its title.
std::string listed(Notation notation, Numbers numbers) {
  Texts parts;
  for (const auto& [title, value] : numbers) {
    if (value) parts.push_back(fmt::format("{} {}", title, format_number(*value, notation)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const std::optional<ReferenceUsed>& reference) {
  if (!reference) return "none";
  const std::string kind(name_of(reference->kind));
  return reference->kind == ReferenceUsed::Kind::exact ? kind
                                                       : fmt::format("{}, own error {:.1e}", kind, reference->error);
}

std::string describe(const Probe& probe) {
  const auto value = [](const auto& entry) {
    return entry.first + " = " + (entry.second ? to_string(*entry.second) : "");
  };
  return fmt::format("at {}: {}", fmt::join(probe.at, ", "), joined(probe.values, ", ", value));
}

}  // namespace

std::string summary_of(const Record& record) {
  std::string text;
  const auto line = [&](std::string_view name, std::string_view content) {
    if (!content.empty()) text += fmt::format("{:<11}{}\n", name, terminal_text(content));
  };
  line("problem", record.problem);
  line("method", record.seed ? fmt::format("{}, seed {}", record.label, *record.seed) : record.label);
  line("options",
       joined(record.options, " ", [](const auto& entry) { return entry.first + "=" + to_string(entry.second); }));
  line("status", std::string(name_of(record.status)) + (record.message.empty() ? "" : ": " + record.message));
  if (!record.is_ok()) return text;

  const HeadlineError& error = record.error;
  line("seconds",
       listed(Notation::plain,
              {{"setup", record.time.setup}, {"solve", record.time.solve}, {"scoring", record.time.evaluate}}));
  line("work", listed(Notation::plain, {{"steps", record.steps}, {"unknowns", record.unknowns}}) +
                   listed(Notation::scientific, {{", loss", record.loss}}));
  line("chosen",
       record.resolution.value_or("") + listed(Notation::scientific, {{"; estimated error", record.estimate}}));
  line("error", listed(Notation::scientific, {{"L2", error.l2},
                                              {"relative L2", error.relative_l2},
                                              {"uncertain by", error.uncertainty},
                                              {"RMS", error.rms},
                                              {"max", error.max},
                                              {"lift alone", error.lift}}));
  line("residual", listed(Notation::scientific,
                          {{"equation", record.residual.equations}, {"conditions", record.residual.conditions}}));
  line("reference", describe(record.reference));
  for (const Caveat caveat : std::set(record.caveats.begin(), record.caveats.end())) line("note", meaning_of(caveat));
  for (const Probe& probe : record.probes) line("probe", describe(probe));
  return text;
}

}  // namespace pdetrial::results
