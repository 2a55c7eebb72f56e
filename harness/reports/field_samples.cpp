#include "harness/reports/field_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/runs/stored_run.hpp"
#include "problems/files/case_file.hpp"

namespace pdetrial::harness {
namespace {

using problems::Domain;
using results::Raster;
using results::Record;

constexpr int pixels = 145;  // odd, and a multiple of 5: slices then fall on round positions

/// Pixel centres over the first two axes, in the middle of any further axis of space, at the final time.
class Canvas {
 public:
  explicit Canvas(const Domain& domain) : domain_(domain) {
    std::vector<problems::Rule> lines;
    for (int i = 0; const problems::Axis& axis : domain.axes) {
      const double cut = axis.name == "t" ? axis.upper : (axis.lower + axis.upper) / 2;
      lines.push_back(i < 2 ? problems::midpoints(pixels, axis.lower, axis.upper) : problems::single_point(cut));
      if (i++ >= 2) cut_ += fmt::format(" at {} = {:.4g}", axis.name, cut);
    }
    const Matrix all = product(lines).points;
    inside_ = rows_inside(domain, all);
    points_ = all(inside_, Eigen::placeholders::all);
  }

  [[nodiscard]] const Matrix& points() const { return points_; }
  [[nodiscard]] const std::string& cut() const { return cut_; }

  [[nodiscard]] Raster raster(const Vector& values) const {
    const bool flat = domain_.dimension() == 1;
    Raster result{domain_.axes[0], domain_.axes[flat ? 0 : 1], Matrix::Constant(pixels, flat ? 1 : pixels, NAN)};
    result.values.reshaped()(inside_) = values;
    return result;
  }

 private:
  const Domain& domain_;
  std::vector<Index> inside_;
  Matrix points_;
  std::string cut_;
};

/// A steady problem in the plane is taken for a flow if its unknown is named psi, or its unknowns u, v and p.
std::optional<Raster> stream_function_of(const problems::Problem& problem, Raster first) {
  if (problem.domain.dimension() != 2 || problem.domain.has_time()) return std::nullopt;
  if (std::ranges::equal(problem.unknowns, std::array{"psi"})) return first;
  if (!std::ranges::equal(problem.unknowns, std::array{"u", "v", "p"}) || !problem.domain.is_box()) return std::nullopt;
  Vector below = Vector::Zero(first.values.rows());  // the integral of u upwards, with the bottom as one streamline
  for (auto column : first.values.colwise()) {
    below += column;
    column = (below - column / 2) * first.y.length() / pixels;
  }
  return first;
}

results::SampledCase sample(const PreparedCase& prepared, const std::string& name, const std::vector<Run>& runs,
                            const Observer& observer) {
  const problems::Case& subject = prepared.subject();
  const Canvas canvas(subject.problem.domain);
  results::SampledCase sampled{.name = name, .unknown = subject.problem.unknowns[0], .cut = canvas.cut()};
  if (const auto answer = answer_at(subject, prepared.preparation(observer), canvas.points()))
    sampled.reference = canvas.raster(answer->col(0));
  for (const auto& [record, solution] : runs)
    sampled.runs.push_back(
        {record.label, record.variant, canvas.raster(solution->evaluate(canvas.points(), solvers::values_of(1)))});
  sampled.stream_function = stream_function_of(subject.problem, sampled.runs[0].values);
  return sampled;
}

}  // namespace

results::SampledCase sample_case(const results::Group& runs, const results::Results& results,
                                 const Observer& observer) {
  const results::Measure error = results::ranking_error(runs).measure;
  const auto error_of = [&](const Record* run) { return error(*run); };
  const auto folder_of = [&](const Record& run) { return results.folder_of_id.at(run.id); };
  const auto can_be_drawn = [&](const Record& run) {
    return run.is_ok() && run.word("lift") != "exact" && run.source.is_built_in() &&
           fs::exists(results::Store(folder_of(run)).solution_path(run.id));
  };
  results::Group chosen;
  for (const results::Group& variant : results::best_variants(runs)) {
    results::Group stored = results::filtered(variant, can_be_drawn);
    std::ranges::sort(stored, {}, error_of);
    if (!stored.empty()) chosen.push_back(stored[stored.size() / 2]);
  }
  if (chosen.empty()) return {};
  std::ranges::stable_sort(chosen, {}, error_of);

  const Record& best = *chosen[0];
  const PreparedCase prepared(problems::load_case(stored_problem(best, folder_of(best)), best.parameters),
                              folder_of(best));
  std::vector<Run> loaded;
  for (const Record* run : chosen)
    loaded.push_back({*run, load_solution(*run, prepared.subject(), folder_of(*run), false)});
  return sample(prepared, best.case_name, loaded, observer);
}

results::Figure figure_of(const PreparedCase& prepared, const Run& run, const Observer& observer) {
  const results::Palette palette({&run.record}, {});
  return results::field_figures(sample(prepared, run.record.problem, {run}, observer), palette).front();
}

}  // namespace pdetrial::harness
