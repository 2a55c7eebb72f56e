#include "harness/field_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/execute.hpp"
#include "harness/scoring/answer.hpp"

namespace pdetrial::harness {
namespace {

using problems::Domain;
using results::Raster;

constexpr int pixels = 145;  // odd, and a multiple of 5: slices then fall on round positions

/// Pixel centres over the first two axes, in the middle of any further axis of space, at the final time.
class Canvas {
 public:
  explicit Canvas(const Domain& domain) : domain_(domain) {
    std::vector<problems::Rule> lines;
    for (int i = 0; const problems::Axis& axis : domain.axes) {
      const double half_pixel = axis.length() / (2 * pixels);
      const double cut = axis.name == "t" ? axis.upper : (axis.lower + axis.upper) / 2;
      lines.push_back(i < 2 ? problems::uniform(pixels, axis.lower + half_pixel, axis.upper - half_pixel)
                            : problems::uniform(1, cut, cut));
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
  if (problem.unknowns == std::vector<std::string>{"psi"}) return first;
  if (problem.unknowns != std::vector<std::string>{"u", "v", "p"} || !problem.domain.is_box()) return std::nullopt;
  Vector below = Vector::Zero(first.values.rows());  // the integral of u upwards, with the bottom as one streamline
  for (auto column : first.values.colwise()) {
    below += column;
    column = (below - column / 2) * first.y.length() / pixels;
  }
  return first;
}

}  // namespace

results::SampledCase sample_case(const results::Group& runs, const results::Merged& merged) {
  const std::string metric = results::error_metric(runs).first;
  const auto error_of = [&](const Json* run) { return results::number(*run, metric); };
  const auto folder_of = [&](const Json& run) { return merged.folder_of_id.at(run.at("id")); };
  results::Group chosen;
  for (const results::Group& variant : results::best_variants(runs)) {
    results::Group stored = results::those(variant, [&](const Json& run) {
      return results::is_ok(run) && results::field(run, "options.lift") != "exact" && is_built_in(run.at("source")) &&
             fs::exists(results::Store(folder_of(run)).solution_path(run.at("id")));
    });
    std::ranges::sort(stored, {}, error_of);
    if (!stored.empty()) chosen.push_back(stored[stored.size() / 2]);
  }
  if (chosen.empty()) return {};
  std::ranges::stable_sort(chosen, {}, error_of);

  const problems::Case subject = case_of(*chosen[0], folder_of(*chosen[0]));
  const Canvas canvas(subject.problem.domain);
  results::SampledCase sampled{
      .name = runs[0]->at("case"), .unknown = subject.problem.unknowns[0], .cut = canvas.cut()};
  if (const auto answer = answer_at(subject, preparation_of(subject, folder_of(*chosen[0])), canvas.points()))
    sampled.reference = canvas.raster(answer->col(0));
  for (const Json* run : chosen) {
    const Vector values =
        load_solution(*run, subject, folder_of(*run))->evaluate(canvas.points(), solvers::values_of(1));
    sampled.runs.push_back({run->at("label"), run->at("variant"), canvas.raster(values)});
  }
  sampled.stream_function = stream_function_of(subject.problem, sampled.runs[0].values);
  return sampled;
}

}  // namespace pdetrial::harness
