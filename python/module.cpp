// pdetrial._library: the library's functions as they are. pdetrial/__init__.py gives them their Python form.
// Dictionaries come in as JSON text.
#include <nanobind/eigen/dense.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/mapping.hpp"
#include "harness/authoring/inspection.hpp"
#include "harness/host/installation.hpp"
#include "harness/methods/toml_values.hpp"
#include "harness/reports/field_samples.hpp"
#include "harness/runs/evaluation.hpp"
#include "harness/runs/export.hpp"
#include "harness/runs/stored_run.hpp"
#include "harness/studies/single_run.hpp"
#include "harness/studies/study_run.hpp"
#include "problems/files/case_file.hpp"
#include "problems/symbolic/parser.hpp"
#include "python/call.hpp"
#include "results/tables/comparison_tables.hpp"
#include "results/tables/summary.hpp"
#include "results/tables/tidy.hpp"

namespace pdetrial::python {
namespace {

using harness::StoredRun;
using Texts = std::vector<std::string>;
using Points = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

constexpr std::size_t text_width = 120;

/// `given` is JSON: a built-in name or a path, or an object with what the file would have.
TextFile file_named(const std::string& given, const char* folder, const std::string& kind) {
  const Json value = Json::parse(given);
  if (value.is_object()) return harness::file_of(value, kind + ".toml");
  if (!value.is_string()) throw InputError("a {} is a built-in name, a path or a dictionary", kind);
  return TextFile::find(folder, kind, value);
}

Parameters parameters_in(const std::string& object) {
  return problems::parse_parameters(from_json<Settings>(Json::parse(object)));
}

Matrix matrix_of(const Points& points) {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Rows::Map(points.data(), static_cast<Index>(points.shape(0)), static_cast<Index>(points.shape(1)));
}

const problems::Case& subject_of(const StoredRun& run) { return run.prepared->subject(); }

const solvers::Solution& solution_of(const StoredRun& run) {
  harness::require_success(run.record);
  if (!run.solution)
    throw InputError("the run had a limit, so it ran in a worker, and its method does not save its solution");
  return *run.solution;
}

Dict columns_of(const results::Records& records) {
  const results::TidyTable table = Call()([&](const Observer&) { return results::tidy_table(records); });
  const nb::dict columns;
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    nb::list values;
    for (const std::vector<Json>& row : table.rows) values.append(to_python(row[column]));
    columns[to_str(table.header[column])] = values;
  }
  return nb::borrow<Dict>(columns);
}

void add_runs(nb::module_& module) {
  nb::class_<StoredRun>(module, "Run")
      .def("record", [](const StoredRun& run) { return to_dict(to_json(run.record)); })
      .def("summary", [](const StoredRun& run) { return to_str(summary_of(run.record)); })
      .def("has_solution", [](const StoredRun& run) { return run.solution != nullptr; })
      .def("unknowns", [](const StoredRun& run) { return subject_of(run).problem.unknowns; })
      .def("axes",
           [](const StoredRun& run) {
             std::vector<std::pair<std::string, std::pair<double, double>>> axes;
             for (const problems::Axis& axis : subject_of(run).problem.domain.axes)
               axes.push_back({axis.name, {axis.lower, axis.upper}});
             return axes;
           })
      .def("rows_inside",
           [](const StoredRun& run, const Points& points) {
             const problems::Domain& domain = subject_of(run).problem.domain;
             const Matrix table = matrix_of(points);
             harness::require_columns(domain, table);
             return rows_inside(domain, table);
           })
      .def("evaluate",
           [](const StoredRun& run, const Points& points, const Texts& expressions) {
             return Call()([&](const Observer&) {
               return harness::evaluate_solution(subject_of(run), solution_of(run), matrix_of(points), expressions);
             });
           })
      .def("export",
           [](const StoredRun& run, const fs::path& file, const Texts& expressions) {
             const nb::gil_scoped_release unlocked;
             harness::require_exportable(file, subject_of(run));
             harness::export_solution(solution_of(run), subject_of(run), file, expressions);
           })
      .def("figure", [](const StoredRun& run) {
        solution_of(run);
        return Call()([&](const Observer& observer) { return dump(figure_of(*run.prepared, run, observer).spec); });
      });

  nb::class_<harness::LastCase>(module, "LastCase").def(nb::init());

  module.def(
      "solve",
      [](harness::LastCase& cases, const std::string& problem, const std::string& parameters, const std::string& method,
         const std::string& settings, const std::string& extra, std::uint64_t seed, int repeats, const fs::path& out,
         bool force, Progress progress) {
        const harness::SolveOptions options{{.settings = from_json<Settings>(Json::parse(settings)),
                                             .seed = seed,
                                             .repeats = repeats,
                                             .extra = Json::parse(extra)},
                                            out,
                                            force};
        return Call(std::move(progress))([&](const Observer& observer) {
          const auto prepared = cases.load(file_named(problem, "problems", "problem"), parameters_in(parameters), out);
          return StoredRun{solve(*prepared, harness::find_method(method, {}, observer), options, observer), prepared};
        });
      },
      nb::arg("cases"), nb::arg("problem"), nb::arg("parameters"), nb::arg("method"), nb::arg("settings"),
      nb::arg("extra"), nb::arg("seed"), nb::arg("repeats"), nb::arg("out"), nb::arg("force"),
      nb::arg("progress").none());

  module.def("load_run", [](const fs::path& folder, const std::string& id, bool trust) {
    return Call()([&](const Observer& observer) {
      return harness::load_run(results::Store(folder).record_path(id), trust, observer);
    });
  });
}

void add_studies(nb::module_& module) {
  module.def(
      "run_study",
      [](const std::string& study, const fs::path& out, int jobs, std::optional<int> seeds,
         std::optional<std::uint64_t> seed, const Texts& added_methods, const std::vector<int>& tables, bool quick,
         bool slurm, bool wait, bool retry_failed, bool force, bool page, const std::string& command,
         Progress progress) {
        const harness::StudyOptions options{
            .changes = {.added_methods = added_methods, .seed_count = seeds, .first_seed = seed, .quick = quick},
            .tables = tables,
            .out = out,
            .jobs = jobs,
            .executor = slurm ? harness::Executor::slurm : harness::Executor::local,
            .wait = wait,
            .retry_failed = retry_failed,
            .force = force,
            .with_page = page,
            .command = command};
        return columns_of(Call(std::move(progress))([&](const Observer& observer) {
          harness::StudyOutcome outcome = run_study(file_named(study, "studies", "study"), options, observer);
          if (outcome.left > 0) observer.say("{}. To go on, make the same call again", progress_of(outcome));
          return std::move(outcome.results.records);
        }));
      },
      nb::arg("study"), nb::arg("out"), nb::arg("jobs"), nb::arg("seeds").none(), nb::arg("seed").none(),
      nb::arg("added_methods"), nb::arg("tables"), nb::arg("quick"), nb::arg("slurm"), nb::arg("wait"),
      nb::arg("retry_failed"), nb::arg("force"), nb::arg("page"), nb::arg("command"), nb::arg("progress").none());

  module.def("load", [](const std::vector<fs::path>& folders) {
    return columns_of(
        Call()([&](const Observer& observer) { return results::load_results(folders, observer).records; }));
  });

  nb::class_<results::Comparison>(module, "Comparison")
      .def("fields", [](const results::Comparison& comparison) { return to_dict(to_json(comparison)); })
      .def("text", [](const results::Comparison& comparison) { return to_str(to_terminal(comparison, text_width)); })
      .def("html", [](const results::Comparison& comparison) { return to_str(to_html(comparison)); });

  module.def("compare",
             [](const std::vector<fs::path>& folders, const std::string& baseline, const std::string& metric) {
               return Call()([&](const Observer& observer) {
                 const results::Records records = results::load_results(folders, observer).records;
                 return compare(all_of(records), baseline, results::Metric(metric));
               });
             });
}

void add_inspection(nb::module_& module) {
  nb::class_<harness::Inspection>(module, "Inspection")
      .def("fields", [](const harness::Inspection& inspection) { return to_dict(to_json(inspection)); })
      .def("text", [](const harness::Inspection& inspection) { return to_str(to_text(inspection)); });

  module.def("check", [](const std::string& problem, const std::string& parameters) {
    return Call()([&](const Observer&) {
      return harness::check(problems::load_case(file_named(problem, "problems", "problem"), parameters_in(parameters)));
    });
  });
}

}  // namespace
}  // namespace pdetrial::python

NB_MODULE(_library, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  module.attr("version") = pdetrial::harness::version();
  module.attr("renderer") = pdetrial::harness::shared_file("report/render.py").string();
  pdetrial::python::add_exceptions(module);
  pdetrial::python::add_runs(module);
  pdetrial::python::add_studies(module);
  pdetrial::python::add_inspection(module);
}
