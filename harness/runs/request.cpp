#include "harness/runs/request.hpp"

#include <algorithm>
#include <cmath>

#include "core/mapping.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/machine.hpp"
#include "harness/methods/trust.hpp"
#include "harness/scoring/preparation.hpp"
#include "results/records/variants.hpp"

namespace pdetrial::harness {
namespace {

fs::path copy_of(const problems::Case& subject) {
  std::string content = subject.file.text;
  for (const auto& entry : subject.data_files) content += entry.second.text;
  return fs::path("problems") / digest(content) / subject.file.path.filename();
}

}  // namespace

Variant::Variant(const problems::Case& subject, const Method& method, const Settings& settings,
                 const std::string& label, const Json& extra, const results::Paths& swept)
    : seeded_(method.info().seeded) {
  const solvers::MethodInfo& info = method.info();
  const solvers::Options options = method.complete(subject.problem, settings);
  const bool exact_lift = options.is("lift", "exact");
  if (exact_lift && subject.exact.empty())
    throw InputError("lift = exact needs an exact solution, and {} has none", subject.name);
  if (!method.source().is_built_in()) trust(method.source());
  plan_ = {.problem = subject.name,
           .parameters = subject.parameters,
           .problem_hash = subject.hash(),
           .problem_file = copy_of(subject),
           .axes = subject.problem.domain.dimension(),
           .method = info.name,
           .source = method.source(),
           .classical = info.classical,
           .label = (label.empty() ? info.name : label) + (exact_lift ? " (exact lift)" : ""),
           .swept = swept,
           .settings = settings,
           .options = options.values(),
           .extra = extra};
  plan_.variant = results::series_of({plan_, {}}, {});

  Settings deciding = plan_.options;
  for (const char* neutral : results::neutral_options) deciding.erase(neutral);
  identity_ =
      dump({plan_.problem_hash, method.source().is_built_in() ? info.name : "", method.source().code, json_of(deciding),
            extra, fingerprint("shared"), fingerprint("scorer"), needs_solving(subject) ? code_of_references() : ""});
}

results::RunPlan Variant::plan(std::uint64_t seed) const {
  results::RunPlan plan = plan_;
  if (seeded_) plan.seed = seed;
  plan.id = digest(identity_ + (seeded_ ? std::to_string(seed) : ""));
  return plan;
}

void store_case(const problems::Case& subject, const fs::path& folder) {
  const fs::path copy = folder / copy_of(subject);
  const auto put = [](const fs::path& path, const std::string& text) {
    if (!fs::exists(path) || TextFile::read(path).text != text) write_file(path, text);
  };
  for (const auto& [path, file] : subject.data_files) put(copy.parent_path() / flat_name(path), file.text);
  put(copy, subject.file.text);
}

TextFile stored_problem(const results::RunPlan& run, const fs::path& folder) {
  TextFile file = TextFile::read(folder / run.problem_file);
  file.copied = true;
  return file;
}

int threads_for(const results::RunPlan& run, int jobs) {
  constexpr int most_by_default = 4;  // small batches gain nothing from more
  return std::clamp(static_cast<int>(run.number("threads").value_or(most_by_default)), 1,
                    std::max(1, usable_cores() / jobs));
}

double expected_seconds(const results::RunPlan& run) {
  const auto option = [&](const char* name, double fallback) { return run.number(name).value_or(fallback); };
  if (const auto budget = run.number("max_seconds")) return *budget;
  if (run.source.is_outside()) return 20;
  if (run.classical && run.number("tolerance")) return 10;
  const double grid_size = std::pow(option("grid", 32), run.axes);
  if (run.classical) return 0.005 + 2e-6 * grid_size * std::pow(option("degree", 1), 3);
  const double weights = (option("layers", 1) - 0.5) * std::pow(option("width", 32), 2);
  const double points = option("points", grid_size);
  const double visits = option("epochs", 0) * points + option("steps", 0) * std::min(points, option("batch", points)) +
                        option("lbfgs_steps", 0) * points;
  double factor = run.word("engine") == "torch" ? 50 : 1;
  if (run.word("optimizer") == "gauss-newton") factor = weights / 10;
  return 0.1 + visits * factor * (1e-7 + 7e-11 * weights);
}

}  // namespace pdetrial::harness
