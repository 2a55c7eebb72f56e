#include "harness/request.hpp"

#include <algorithm>
#include <cmath>

#include "harness/machine.hpp"
#include "harness/method_folder.hpp"
#include "harness/scoring/preparation.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {
namespace {

fs::path copy_of(const problems::Case& subject) {
  std::string content = subject.file.text;
  for (const auto& entry : subject.data_files) content += entry.second.text;
  return fs::path("problems") / digest(content) / subject.file.path.filename();
}

}  // namespace

Variant::Variant(const problems::Case& subject, const Json& source, const solvers::Settings& settings,
                 const std::string& label, const Json& extra, const std::vector<std::string>& swept) {
  const solvers::Method& method = open_method(source);
  const solvers::MethodInfo info = method.info();
  const solvers::Options options = complete_options(method, subject.problem, settings);
  const bool exact_lift = options.is("lift", "exact");
  if (exact_lift && subject.exact.empty())
    throw InputError("lift = exact needs an exact solution, and {} has none", subject.name);
  if (!is_built_in(source)) trust(source);
  seeded_ = info.seeded;
  const std::string name = (label.empty() ? info.name : label) + (exact_lift ? " (exact lift)" : "");
  record_ = {{"format", results::format_version},
             {"problem", subject.name},
             {"parameters", subject.parameters},
             {"problem_hash", subject.hash()},
             {"problem_file", copy_of(subject)},
             {"axes", subject.problem.domain.dimension()},
             {"method", info.name},
             {"source", source},
             {"classical", info.classical},
             {"label", name},
             {"swept", swept},
             {"settings", to_json(settings)},
             {"options", to_json(options.values())},
             {"extra", extra}};
  record_["variant"] = results::series_of(record_, {});

  Json deciding = record_["options"];
  for (const char* neutral : results::neutral_options) deciding.erase(neutral);
  identity_ = results::dump({record_["problem_hash"], is_built_in(source) ? info.name : "", source.at("code"), deciding,
                             extra, fingerprint("shared"), fingerprint("scorer"),
                             needs_solving(subject) ? fingerprint("fem") + fingerprint("fdm") : ""});
}

Request Variant::request(std::uint64_t seed) const {
  Request request{.record = record_};
  request.record["seed"] = seeded_ ? Json(seed) : Json();
  request.record["id"] = digest(identity_ + request.record["seed"].dump());
  return request;
}

void store_case(const problems::Case& subject, const fs::path& folder) {
  const fs::path copy = folder / copy_of(subject);
  const auto put = [](const fs::path& path, const std::string& text) {
    if (!fs::exists(path) || problems::TextFile::read(path).text != text) results::write_file(path, text);
  };
  for (const auto& [path, file] : subject.data_files) put(copy.parent_path() / problems::flat_name(path), file.text);
  put(copy, subject.file.text);
}

problems::Case case_of(const Json& record, const fs::path& folder) {
  const std::string path = record.at("problem_file");
  if (folder.empty()) return problems::load_case(path, record.at("parameters"));
  problems::TextFile file = problems::TextFile::read(folder / path);
  file.copied = true;
  return load_case(file, record.at("parameters"));
}

int threads_for(const Request& request, int jobs) {
  constexpr int most_by_default = 4;  // small batches gain nothing from more
  return std::clamp(request.record.at("options").value("threads", most_by_default), 1,
                    std::max(1, usable_cores() / jobs));
}

double expected_seconds(const Json& record) {
  const auto option = [&](const char* name, double fallback) {
    return results::number(record.at("options"), name).value_or(fallback);
  };
  if (option("max_seconds", 0) > 0) return option("max_seconds", 0);
  if (record.at("source").contains("command")) return 20;
  const double grid_size = std::pow(option("grid", 32), record.at("axes").get<double>());
  if (record.at("classical") == true) return 0.005 + 2e-6 * grid_size * std::pow(option("degree", 1), 3);
  const double weights = (option("layers", 1) - 0.5) * std::pow(option("width", 32), 2);
  const double points = option("points", grid_size);
  const double visits = option("epochs", 0) * points + option("steps", 0) * std::min(points, option("batch", points)) +
                        option("lbfgs_steps", 0) * points;
  const double factor = results::field(record, "optimizer") == "gauss-newton" ? weights / 10
                        : results::field(record, "engine") == "torch"         ? 50
                                                                              : 1;
  return 0.1 + visits * factor * (1e-7 + 7e-11 * weights);
}

}  // namespace pdetrial::harness
