#include <fmt/ranges.h>

#include <sstream>

#include "harness/commands/commands.hpp"
#include "harness/execute.hpp"
#include "harness/executors/progress.hpp"
#include "harness/executors/worker.hpp"
#include "harness/export.hpp"
#include "harness/outputs.hpp"
#include "harness/scoring/preparation.hpp"
#include "problems/error.hpp"
#include "problems/parser.hpp"
#include "results/escaping.hpp"

namespace pdetrial::harness {
namespace {

using results::field;
using results::text_of;

std::vector<double> parse_probe(const std::string& text, const problems::Domain& domain) {
  std::vector<double> at;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) at.push_back(problems::parse_number(part));
  if (std::ssize(at) != domain.dimension())
    throw InputError("--probe {} needs {} coordinate(s), in the order x, y, z, t", text, domain.dimension());
  if (!domain.contains(Vector::Map(at.data(), domain.dimension())))
    throw InputError("--probe {} lies outside the domain", text);
  return at;
}

void print_summary(const Json& record) {
  const auto line = [](std::string_view name, const std::string& text) {
    if (!text.empty()) fmt::print("{:<11}{}\n", name, results::terminal_text(text));
  };
  const auto numbers = [&](std::initializer_list<std::pair<const char*, const char*>> fields) {
    Words parts;
    for (const auto& [title, path] : fields) {
      if (const auto value = results::number(record, path))
        parts.push_back(fmt::format("{} {}", title, results::format_number(*value, path)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  };
  Words options;
  for (const auto& [name, value] : record.at("options").items()) options.push_back(name + "=" + text_of(value));
  line("problem", record.at("problem"));
  line("method", fmt::format("{}{}", text_of(record.at("label")),
                             record.at("seed").is_null() ? "" : ", seed " + text_of(record["seed"])));
  line("options", fmt::format("{}", fmt::join(options, " ")));
  line("status",
       text_of(record.at("status")) + (text_of(record.at("message")).empty() ? "" : ": " + text_of(record["message"])));
  line("seconds", numbers({{"setup", "time.setup"}, {"solve", "time.solve"}, {"scoring", "time.evaluate"}}));
  line("work", results::is_ok(record) ? numbers({{"steps", "steps"}, {"unknowns", "unknowns"}, {"loss", "loss"}}) : "");
  line("error", numbers({{"L2", "error.l2"},
                         {"relative L2", "error.relative_l2"},
                         {"uncertain by", "error.uncertainty"},
                         {"RMS", "error.rms"},
                         {"max", "error.max"},
                         {"lift alone", "error.lift"}}));
  line("residual", numbers({{"equation", "residual.mse"}, {"conditions", "residual.conditions"}}));
  const std::string kind = text_of(field(record, "reference.kind"));
  if (results::is_ok(record)) {
    line("reference", kind.empty()      ? "none"
                      : kind == "exact" ? kind
                                        : fmt::format("{}, own error {:.1e}", kind,
                                                      results::number(record, "reference.error").value_or(0)));
  }
  for (const results::Caveat& caveat : results::caveats_of(record)) line("note", std::string(caveat.meaning));
  for (const Json& probe : record.at("probes")) {
    Words values;
    for (const auto& [name, value] : probe.at("values").items()) values.push_back(name + " = " + text_of(value));
    line("probe",
         fmt::format("at {}: {}", fmt::join(probe.at("at").get<std::vector<double>>(), ", "), fmt::join(values, ", ")));
  }
}

/// Adds a run to a folder's study, and brings the tables up to date.
void store_run(const Json& record, const results::Store& store) {
  if (const fs::path file = store.record_path(record.at("id")); fs::exists(file)) {
    if (!results::is_ok(record)) return fmt::print(stderr, "The earlier record {} is kept\n", file.string());
    store.set_aside(file, "retried");
  }
  store.add(record);
  Json study = store.study();
  if (study.is_null())
    study = {{"format", results::format_version}, {"name", record.at("problem")}, {"runs", Json::array()}};
  Json& runs = study["runs"];
  if (std::none_of(runs.begin(), runs.end(), [&](const Json& run) { return run.at("id") == record.at("id"); }))
    runs.push_back(results::listing_of(record));
  store.set_study(study);
  const results::Merged merged = results::merge({store.folder()});
  update_outputs(merged, results::make_report(merged.study, merged.records), store.folder(), false);
  fmt::print(stderr, "Stored as {}\n", store.record_path(record.at("id")).string());
}

}  // namespace

int solve(const SolveArguments& arguments) {
  const problems::Case subject = problems::load_case(arguments.problem, parse_parameters(arguments.parameters));
  const Json source = find_method(arguments.method);
  Request request = Variant(subject, source, parse_settings(arguments.settings)).request(arguments.seed);
  request.folder = arguments.out;
  request.repeats = arguments.repeats;
  request.threads = threads_for(request, 1);
  request.exports = arguments.exports;
  for (const std::string& file : arguments.exports) require_export_format(file);
  for (const auto& entry : subject.data_files) {
    std::error_code missing;
    const auto is_input = [&](const std::string& file) { return fs::equivalent(file, entry.second.path, missing); };
    if (std::ranges::any_of(arguments.exports, is_input))
      throw InputError("--export would overwrite the problem's own {}", entry.first);
  }
  for (const std::string& probe : arguments.probes)
    request.probes.push_back(parse_probe(probe, subject.problem.domain));

  std::optional<results::FolderLock> lock;
  if (arguments.out.empty()) {
    request.record["problem_file"] = arguments.problem;
  } else {
    lock.emplace(arguments.out, arguments.force);
    store_case(subject, arguments.out);
    prepare_in(request.preparations = arguments.out, subject);
  }
  std::optional<Json> record;
  {
    Progress progress;
    const auto show = [&](double fraction) { progress.show(fraction, subject.name); };
    const Json& options = request.record["options"];
    if (is_built_in(source) && !options.contains("time_limit") && !options.contains("memory_limit")) {
      record = execute(request, {.progress = show});
    } else {
      const ScratchFolder scratch;
      const fs::path log =
          results::Store(arguments.out.empty() ? scratch.path() : fs::path(arguments.out)).log_path(".worker");
      fs::create_directories(log.parent_path());
      if (arguments.out.empty()) prepare_in(request.preparations = scratch.path(), subject);
      record = Worker(log).run(request, show);
    }
  }
  if (!record) return exit_interrupted;
  if (arguments.json) {
    fmt::print("{}\n", results::dump(*record, 2));
  } else {
    print_summary(*record);
  }
  if (lock) store_run(*record, results::Store(arguments.out));
  return results::is_ok(*record) ? exit_done : exit_run_failed;
}

}  // namespace pdetrial::harness
