#include "tests/support/truth.hpp"

#include <array>
#include <numbers>
#include <set>

#include "core/mapping.hpp"

namespace pdetrial::tests {
namespace {

std::vector<double> cuts_of(double lower, double upper, const Spots& spots, int panels) {
  std::set<double> cuts;
  for (int i = 0; i <= panels; ++i) cuts.insert(std::lerp(lower, upper, static_cast<double>(i) / panels));
  for (const auto& [position, width] : spots) {
    std::vector<double> distances{0};
    while (distances.back() < 3 * (upper - lower) / panels)
      distances.push_back(std::max(distances.back() + width / 4, 1.5 * distances.back()));
    for (const double distance : distances) {
      for (const double cut : {position - distance, position + distance}) cuts.insert(std::clamp(cut, lower, upper));
    }
  }
  return {cuts.begin(), cuts.end()};
}

Points gauss_on(const std::vector<double>& cuts) {
  constexpr std::array nodes{-0.8611363115940526, -0.3399810435848563, 0.3399810435848563, 0.8611363115940526};
  constexpr std::array weights{0.3478548451374538, 0.6521451548625461, 0.6521451548625461, 0.3478548451374538};
  Points points{Matrix(4 * (cuts.size() - 1), 1), Vector(4 * (cuts.size() - 1))};
  for (Index i = 0; i < points.weights.size(); ++i) {
    const double half = (cuts[i / 4 + 1] - cuts[i / 4]) / 2;
    points.at(i) = cuts[i / 4] + half * (1 + nodes.at(i % 4));
    points.weights[i] = half * weights.at(i % 4);
  }
  return points;
}

}  // namespace

Points line(double lower, double upper, const Spots& spots, int panels) {
  return gauss_on(cuts_of(lower, upper, spots, panels));
}

Points iterated(const std::function<Points(double)>& inner, const Points& outer) {
  std::vector<Points> lines;
  Index count = 0;
  for (Index j = 0; j < outer.weights.size(); ++j) count += lines.emplace_back(inner(outer.at(j, 0))).weights.size();
  Points all{Matrix(count, lines[0].at.cols() + outer.at.cols()), Vector(count)};
  for (Index j = 0, first = 0; const auto& [at, weights] : lines) {
    all.at.middleRows(first, at.rows()) << at, outer.at.row(j).replicate(at.rows(), 1);
    all.weights.segment(first, at.rows()) = outer.weights[j++] * weights;
    first += at.rows();
  }
  return all;
}

Points crossed(const Points& inner, const Points& outer) {
  return iterated([&](double /*place*/) { return inner; }, outer);
}

Points polar(const std::function<Points(double)>& radii, int panels) {
  Points points = iterated(radii, line(0, 2 * std::numbers::pi, {}, panels));
  const Eigen::ArrayXd radius = points.at.col(0);
  const Eigen::ArrayXd angle = points.at.col(1);
  points.at << radius * angle.cos(), radius * angle.sin();
  points.weights.array() *= radius;
  return points;
}

Antiderivative::Antiderivative(std::function<double(double)> function, double lower, double upper, const Spots& spots,
                               int panels)
    : function_(std::move(function)) {
  constexpr int parts = 16;
  const std::vector<double> coarse = cuts_of(lower, upper, spots, panels);
  cuts_.push_back(lower);
  for (std::size_t i = 1; i < coarse.size(); ++i) {
    for (int part = 1; part <= parts; ++part) {
      const double cut = std::lerp(coarse[i - 1], coarse[i], static_cast<double>(part) / parts);
      sums_.push_back(sums_.back() + between(cuts_.back(), cut));
      cuts_.push_back(cut);
    }
  }
}

double Antiderivative::between(double from, double to) const {
  const auto [at, weights] = gauss_on({from, to});
  return weights.dot(at.col(0).unaryExpr(std::cref(function_)));
}

double Antiderivative::operator()(double to) const {
  const auto panel = std::ranges::upper_bound(cuts_, to) - cuts_.begin() - 1;
  return sums_[panel] + between(cuts_[panel], to);
}

Truth::Truth(Points where, std::initializer_list<Formula> unknowns)
    : points(std::move(where)), values(points.at.rows(), unknowns.size()) {
#pragma omp parallel for schedule(dynamic, 256)
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index k = 0; k < values.cols(); ++k)
      values(i, k) = std::data(unknowns)[k](points.at(i, 0), points.at.cols() > 1 ? points.at(i, 1) : 0);
  }
}

Solved solve_and_keep(const std::string& problem, const std::string& method, const Json& settings) {
  const problems::Case subject = case_named(problem);
  const harness::Method found = harness::find_method(method);
  const auto [record, solution] = harness::run(subject, found, {.settings = from_json<Settings>(settings)});
  // The solution is taken as it would be stored.
  return {.record = to_json(record),
          .solution = solution ? found.solver().load(subject.problem, solution->save()) : nullptr,
          .unknowns = subject.problem.unknowns};
}

double true_error(const Solved& run, const Truth& truth) {
  const Vector weights = truth.points.weights / truth.points.weights.sum();
  const Matrix found =
      run.solution->evaluate(truth.points.at, solvers::values_of(static_cast<int>(truth.values.cols())));
  double worst = 0;
  for (Index k = 0; k < found.cols(); ++k) {
    const auto rms = [&](const Vector& values) {
      return std::sqrt(
          weights.dot((values.array() - (run.unknowns[k] == "p" ? weights.dot(values) : 0)).square().matrix()));
    };
    const double size = truth.values.col(k).isZero(0) ? run.record["errors"][run.unknowns[k]]["scale"].get<double>()
                                                      : rms(truth.values.col(k));
    const double error = rms(found.col(k) - truth.values.col(k)) / size;
    REQUIRE(std::isfinite(error));
    worst = std::max(worst, error);
  }
  return worst;
}

void check_honest(const Json& record, double truth) {
  const double reported = error_of(record);
  const double uncertainty = error_of(record, "uncertainty");
  CAPTURE(record["method"], reported, truth, uncertainty, record["caveats"], record["reference"]);
  const double miss = std::abs(reported - truth);
  const bool is_right = miss <= 0.1 * truth || std::max(reported, truth) < 1e-12;
  const bool says_so =
      record["reference"]["kind"] != "exact" && has_caveat(record, "unresolved") && miss <= uncertainty;
  CHECK((is_right || says_so));
}

bool has_caveat(const Json& record, const std::string& caveat) {
  return std::ranges::count(record.at("caveats").get<std::vector<std::string>>(), caveat) > 0;
}

}  // namespace pdetrial::tests
