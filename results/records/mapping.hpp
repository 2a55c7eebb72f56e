#pragma once

#include "core/mapping.hpp"
#include "results/records/record.hpp"

/// A record's one mapping to JSON. Stored records hold these names, so they never change. A new field is optional or
/// has a default, so that older records still open.
namespace pdetrial {

template <>
struct Mapping<Status> {
  static constexpr std::array names{"ok", "diverged", "timeout", "unsupported", "failed"};
};

template <>
struct Mapping<Termination> {
  static constexpr std::array names{"converged", "budget", "stalled"};
};

template <>
struct Mapping<results::Caveat> {
  static constexpr std::array names{"lift",        "constant", "unresolved", "rounding",
                                    "unconverged", "trivial",  "unbounded"};
};

template <>
struct Mapping<results::ReferenceUsed::Kind> {
  static constexpr std::array names{"exact", "file", "computed"};
};

template <>
struct Mapping<results::MethodSource> {
  static void fields(auto& source, auto&& field) {
    field("name", source.name);
    field("code", source.code);
    field("folder", source.folder, Presence::unless_empty);
    field("files", source.files, Presence::unless_empty);
    field("library", source.library, Presence::unless_empty);
    field("command", source.command, Presence::unless_empty);
    field("options", source.options, Presence::unless_empty);
    field("summary", source.summary, Presence::unless_empty);
    field("seeded", source.seeded, Presence::unless_empty);
    field("classical", source.classical, Presence::unless_empty);
  }
};

template <>
struct Mapping<results::RunPlan> {
  static void fields(auto& run, auto&& field) {
    field("format", run.format);
    field("id", run.id);
    field("problem", run.problem);
    field("parameters", run.parameters);
    field("problem_hash", run.problem_hash);
    field("problem_file", run.problem_file);
    field("axes", run.axes);
    field("method", run.method);
    field("source", run.source);
    field("classical", run.classical);
    field("label", run.label);
    field("variant", run.variant);
    field("swept", run.swept);
    field("seed", run.seed);
    field("settings", run.settings);
    field("options", run.options);
    field("extra", run.extra);
  }
};

template <>
struct Mapping<results::ErrorNorms> {
  static void fields(auto& error, auto&& field) {
    field("l2", error.l2);
    field("relative_l2", error.relative_l2);
    field("uncertainty", error.uncertainty);
    field("mse", error.mse);
    field("rms", error.rms);
    field("max", error.max);
    field("reference_rms", error.reference_rms);
    field("scale", error.scale);
  }
};

template <>
struct Mapping<results::UnknownError> {
  static void fields(auto& error, auto&& field) {
    Mapping<results::ErrorNorms>::fields(error, field);
    field("unbounded", error.unbounded, Presence::defaulted);
  }
};

template <>
struct Mapping<results::HeadlineError> {
  static void fields(auto& error, auto&& field) {
    Mapping<results::ErrorNorms>::fields(error, field);
    field("pooled_relative_l2", error.pooled_relative_l2);
    field("nodal_rms", error.nodal_rms);
    field("lift", error.lift);
  }
};

template <>
struct Mapping<results::ReferenceUsed> {
  static void fields(auto& reference, auto&& field) {
    field("kind", reference.kind);
    field("error", reference.error);
    field("origin", reference.origin, Presence::unless_empty);
  }
};

template <>
struct Mapping<results::Residuals> {
  static void fields(auto& residual, auto&& field) {
    field("mse", residual.equations);
    field("conditions", residual.conditions);
    field("scaled", residual.scaled);
  }
};

template <>
struct Mapping<results::Scores> {
  static void fields(auto& scores, auto&& field) {
    field("error", scores.error);
    field("errors", scores.errors);
    field("residual", scores.residual);
    field("reference", scores.reference);
    field("solution_max", scores.solution_max);
    field("caveats", scores.caveats);
  }
};

template <>
struct Mapping<results::Timing> {
  static void fields(auto& time, auto&& field) {
    field("startup", time.startup);
    field("setup", time.setup);
    field("solve", time.solve);
    field("total", time.total);
    field("evaluate", time.evaluate);
  }
};

template <>
struct Mapping<PointCounts> {
  static void fields(auto& points, auto&& field) {
    field("interior", points.interior);
    field("boundary", points.boundary);
    field("initial", points.initial);
  }
};

template <>
struct Mapping<results::Probe> {
  static void fields(auto& probe, auto&& field) {
    field("at", probe.at);
    field("values", probe.values);
  }
};

template <>
struct Mapping<results::HistoryEntry> {
  static void fields(auto& entry, auto&& field) {
    field("step", entry.step);
    field("seconds", entry.seconds);
    field("residual_evaluations", entry.residual_evaluations);
    field("loss", entry.loss);
    field("error", entry.error);
  }
};

template <>
struct Mapping<results::Machine> {
  static void fields(auto& machine, auto&& field) {
    field("cpu", machine.cpu);
    field("host", machine.host);
    field("cores", machine.cores);
    field("threads", machine.threads);
    field("concurrent_runs", machine.concurrent_runs);
    field("vector_target", machine.vector_target);
  }
};

template <>
struct Mapping<results::Build> {
  static void fields(auto& build, auto&& field) {
    field("version", build.version);
    field("commit", build.commit);
    field("code", build.code);
    field("compiler", build.compiler);
    field("libraries", build.libraries);
  }
};

template <>
struct Mapping<results::Record> {
  static void fields(auto& record, auto&& field) {
    Mapping<results::RunPlan>::fields(record, field);
    Mapping<results::Scores>::fields(record, field);
    field("case", record.case_name, Presence::unless_empty);
    field("repeats", record.repeats);
    field("status", record.status);
    field("message", record.message);
    field("termination", record.termination);
    field("time", record.time);
    field("memory_mb", record.memory_mb);
    field("steps", record.steps);
    field("unknowns", record.unknowns);
    field("points", record.points);
    field("residual_evaluations", record.residual_evaluations);
    field("loss", record.loss);
    field("rounding", record.rounding);
    field("expected_order", record.expected_order);
    field("estimate", record.estimate, Presence::unless_empty);
    field("resolution", record.resolution, Presence::unless_empty);
    field("probes", record.probes);
    field("history", record.history);
    field("log", record.log);
    field("machine", record.machine);
    field("build", record.build);
  }
};

}  // namespace pdetrial
