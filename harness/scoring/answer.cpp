#include "harness/scoring/answer.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "problems/geometry/region.hpp"
#include "problems/time_direction.hpp"
#include "solvers/numerics/yardsticks.hpp"

namespace pdetrial::harness {
namespace {

using problems::AdaptiveIntegral;
using problems::Box;
using problems::Domain;
using problems::Rule;
using results::ReferenceUsed;

/// An error's square is integrated to the first share of itself if that takes few points, and otherwise to the second.
constexpr double wanted_accuracy = 1e-3;
constexpr double needed_accuracy = 0.04;
constexpr Index most_points = 3'000'000;
/// Stands for an infinite uncertainty, which JSON cannot hold.
constexpr double no_bound = 1e99;

Index few_points(const Domain& domain) { return std::array{1500, 20'000, 40'000, 60'000}.at(domain.dimension() - 1); }

problems::Features all_features(const problems::Case& subject) {
  const Domain& domain = subject.problem.domain;
  problems::Features features = features_of(subject.problem);
  if (domain.has_time()) {
    // A method's steps are the same everywhere, so a pulse on one side can leave a brief error all over.
    const int time = domain.time_axis();
    const Box whole = problems::Region(domain).box();
    std::set<std::pair<double, double>> spans;
    for (const Box& cell : features.cells) spans.emplace(cell.lower[time], cell.upper[time]);
    for (const auto& [from, to] : spans) features.cells.push_back(whole.with(time, from, to));
    for (problems::Joint& joint : features.joints) {
      if (joint.axis == time) joint.piece = whole.with(time, joint.position(), joint.position());
    }
  }
  features.add(features_in(subject.exact, problems::Region(domain)));
  return features;
}

/// On each side and at the final time, corners included.
Matrix boundary_points(const Domain& domain) {
  std::vector<Rule> rules;
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const bool is_one_of_many = domain.sides.size() > 12 && !domain.is_initial(side);
    const problems::Budget budget{.points = 175, .per_axis = is_one_of_many ? 5 : 49, .line = problems::uniform};
    rules.push_back(rule(problems::Region(domain, side), budget));
    if (!domain.is_initial(side)) continue;
    Rule at_the_end = rules.back();
    at_the_end.points.rightCols(1).setConstant(domain.position({domain.time_axis(), !runs_backward(domain)}));
    rules.push_back(std::move(at_the_end));
  }
  return joined(rules).points;
}

/// An exact solution may have no value at a corner, or overflow far down a tail.
Matrix finite_or_zero(const Matrix& values) { return values.array().isFinite().select(values, 0); }

}  // namespace

std::optional<Matrix> answer_at(const problems::Case& subject, const Preparation& preparation, const Matrix& points) {
  if (!subject.exact.empty()) return evaluate(subject.exact, points);
  if (!preparation.reference) return std::nullopt;
  return preparation.reference->solution->evaluate(forward_in_time(points, subject.problem.domain),
                                                   solvers::values_of(subject.problem.unknown_count()));
}

Answer::Answer(const problems::Case& subject, const Preparation& preparation)
    : subject_(subject),
      domain_(subject.problem.domain),
      preparation_(preparation),
      rules_(problems::Region(domain_), all_features(subject)),
      cells_(rules_.cells(std::array{8, 8, 4, 2}.at(domain_.dimension() - 1))),
      measures_(subject.problem.unknown_count()) {
  for (int unknown = 0; unknown < subject.problem.unknown_count(); ++unknown) {
    if (numerics::is_measured_about_its_mean(subject.problem, unknown)) pressures_.push_back(unknown);
  }
  const auto& computed = preparation.reference;
  if (!subject.exact.empty()) source_ = {ReferenceUsed::Kind::exact};
  if (computed) source_ = {ReferenceUsed::Kind::computed, std::min(computed->error(), 1.0), computed->origin};
  if (source_) follow_the_answer();
  const auto pair = AdaptiveIntegral::gauss_pair(domain_.dimension());
  rule_ = rules_.rule(cells_, pair[domain_.dimension() == 4 ? 1 : 0]);
  volume_ = rules_.rule(cells_, pair[1]).weights.sum();
  if (source_) measure_norms();
  if (subject.reference) use_file();
}

/// An error is likely to be thin where the answer is: at a shock or a layer, which no datum shows. Points could pass by
/// the error there, but not by the step in the answer.
void Answer::follow_the_answer() {
  const double smooth_enough = std::clamp(source_->error / 100, 1e-9, 1e-6);
  const auto unknowns = std::ssize(measures_);
  AdaptiveIntegral integral(
      rules_, cells_, AdaptiveIntegral::closed_pair(domain_.dimension()), [&](const Matrix& points) {
        const Matrix values = finite_or_zero(*at(points));
        return Matrix((Matrix(values.rows(), 2 * unknowns) << values, values.cwiseAbs()).finished());
      });
  const Eigen::ArrayXd sizes = integral.value().tail(unknowns);
  Vector importance = Vector::Zero(2 * unknowns);
  importance.head(unknowns) = (sizes > 1e-9 * sizes.maxCoeff()).select(sizes.inverse(), 0);
  const Index limit = integral.evaluations() + 4 * few_points(domain_);
  while (integral.uncertainty().dot(importance) > smooth_enough && integral.evaluations() < limit &&
         integral.refine(importance))
    continue;
  cells_ = integral.cells();
}

void Answer::measure_norms() {
  constexpr double accuracy = 1e-5;
  const Values answer = centred([&](const Matrix& points) { return finite_or_zero(*at(points)); });
  table_ = {rule_.points, rule_.weights, answer(rule_.points)};
  boundary_ = boundary_points(domain_);
  AdaptiveIntegral integral(rules_, cells_, AdaptiveIntegral::gauss_pair(domain_.dimension()),
                            [&](const Matrix& points) -> Matrix { return answer(points).cwiseAbs2(); });
  for (const Index limit = integral.evaluations() + 3 * few_points(domain_); integral.evaluations() < limit;) {
    const Eigen::ArrayXd squares = integral.value();
    const Vector importance = (squares > 1e-20 * squares.maxCoeff()).select(squares.inverse(), 0);
    if (integral.uncertainty().dot(importance) < accuracy || !integral.refine(importance)) break;
  }
  const Vector rms = (integral.value() / volume_).cwiseSqrt();
  const Vector rms_uncertainty = ((integral.value() + integral.uncertainty()) / volume_).cwiseSqrt() - rms;
  // Each halving of the cells at a singularity like 1/r adds as much as the one before, so the tiniest hold a fair
  // share.
  std::vector<Box> tiny = integral.cells();
  std::erase_if(tiny, [&](const Box& cell) { return cell.shares_of(rules_.region().box()).minCoeff() > 1e-9; });
  Vector in_tiny = Vector::Zero(rms.size());
  if (!tiny.empty() && !rules_.features().poles.empty()) {
    const Rule rule = rules_.rule(tiny, problems::gauss(4));
    in_tiny = answer(rule.points).cwiseAbs2().transpose() * rule.weights;
  }
  const auto scales = numerics::scales_of_zeros(subject_.problem, rms, Vector::Zero(rms.size()));
  for (int unknown = 0; unknown < rms.size(); ++unknown) {
    Measure& measure = measures_[unknown] = {
        .rms = rms[unknown], .rms_uncertainty = rms_uncertainty[unknown], .scale = scales[unknown]};
    measure.is_unbounded = in_tiny[unknown] > 0.03 * integral.value()[unknown];
    if (!preparation_.reference) continue;
    const ComputedReference::Accuracy& accuracy = preparation_.reference->accuracies[unknown];
    if (accuracy.is_zero) measure.scale = accuracy.size;
    measure.own_error = std::min(accuracy.error, measure.size());
    measure.is_unbounded = accuracy.is_unbounded;
  }
}

void Answer::use_file() {
  table_ = *subject_.reference;
  source_ = {ReferenceUsed::Kind::file, table_.error};
  if (table_.weights.size() == 0) table_.weights = Vector::Ones(table_.points.rows());
  volume_ = table_.weights.sum();
  table_.values = centred_on_table(table_.values);
  const Vector rms = (table_.values.cwiseAbs2().transpose() * table_.weights / volume_).cwiseSqrt();
  const auto scales =
      numerics::scales_of_zeros(subject_.problem, rms, Vector::Constant(rms.size(), table_.error * rms.maxCoeff()));
  for (int unknown = 0; unknown < rms.size(); ++unknown) {
    Measure& measure = measures_[unknown] = {.rms = rms[unknown], .scale = scales[unknown]};
    measure.own_error = table_.error * measure.size();
  }
}

Values Answer::centred(Values values) const {
  if (pressures_.empty()) return values;
  Rule space = rule_;
  if (domain_.has_time()) {
    const problems::CellRules in_space(rules_.region(), {}, true);
    space = in_space.rule(in_space.cells(domain_.space_dimension() == 3 ? 2 : 4), problems::gauss(4));
  }
  space.weights /= space.weights.sum();
  return [this, values = std::move(values), space, means = std::map<double, Vector>()](const Matrix& points) mutable {
    Matrix result = values(points);
    for (Index row = 0; row < points.rows(); ++row) {
      const double time = domain_.has_time() ? points(row, domain_.time_axis()) : 0;
      Vector& mean = means[time];
      if (mean.size() == 0) {
        const Matrix at_time =
            domain_.has_time() ? problems::product({space, problems::uniform(1, time, time)}).points : space.points;
        mean = finite_or_zero(values(at_time)).transpose() * space.weights;
      }
      for (const int pressure : pressures_) result(row, pressure) -= mean[pressure];
    }
    return result;
  };
}

Matrix Answer::centred_on_table(Matrix values) const {
  std::map<double, std::vector<Index>> rows_by_time;
  for (Index row = 0; row < values.rows() && !pressures_.empty(); ++row)
    rows_by_time[domain_.has_time() ? table_.points(row, domain_.time_axis()) : 0].push_back(row);
  for (const auto& [time, rows] : rows_by_time) {
    const Vector weights = table_.weights(rows);
    if (rows.size() == 1 || weights.sum() == 0) continue;  // scattered points have no mean at their time
    for (const int pressure : pressures_)
      values(rows, pressure).array() -= weights.dot(values(rows, pressure)) / weights.sum();
  }
  return values;
}

Values Answer::difference_from(const Values& solution) const {
  return centred([this, solution](const Matrix& points) -> Matrix {
    const Matrix answer = *at(points);
    return answer.array().isFinite().select(solution(points) - answer, 0);
  });
}

std::optional<Norms> Answer::norms_from(int unknown, double mean_square, double uncertainty, double max) const {
  const Measure& measure = measures_[unknown];
  if (measure.is_unbounded) return std::nullopt;
  const double rms = std::sqrt(mean_square);
  const double from_integral =
      std::max(std::sqrt(mean_square + uncertainty) - rms, rms - std::sqrt(std::max(0.0, mean_square - uncertainty)));
  const double relative = rms / measure.size();
  // The true error is at most the measured one and the reference's, over a size that may be smaller by the reference's.
  const double least_size =
      measure.scale.value_or(std::max(measure.rms - measure.rms_uncertainty - measure.own_error, 0.01 * measure.rms));
  const double greatest = (rms + from_integral + measure.own_error) / least_size;
  const bool is_bounded = rules_.features().complete && measure.own_error < measure.size();
  const bool has_weights = !subject_.reference || subject_.reference->weights.size() > 0;
  return Norms{.l2 = has_weights ? std::optional(rms * std::sqrt(volume_)) : std::nullopt,
               .relative_l2 = relative,
               .uncertainty = is_bounded ? greatest - relative : no_bound,
               .rms = rms,
               .max = max,
               .reference_rms = measure.rms,
               .scale = measure.scale};
}

Answer::Errors Answer::rough_errors_of(const Values& solution) const {
  const Matrix differences =
      (subject_.reference ? centred_on_table(solution(table_.points)) : centred(solution)(table_.points)) -
      table_.values;
  Errors errors;
  for (int unknown = 0; unknown < differences.cols(); ++unknown) {
    const auto difference = differences.col(unknown);
    errors.push_back(norms_from(unknown, table_.weights.dot(difference.cwiseAbs2()) / table_.weights.sum(), 0,
                                difference.lpNorm<Eigen::Infinity>()));
  }
  return errors;
}

Answer::Errors Answer::errors_of(const Values& solution) const {
  if (subject_.reference) return rough_errors_of(solution);
  const Values difference = difference_from(solution);
  Vector largest = difference(boundary_).cwiseAbs().colwise().maxCoeff();
  AdaptiveIntegral integral(rules_, cells_, AdaptiveIntegral::gauss_pair(domain_.dimension()),
                            [&](const Matrix& points) -> Matrix {
                              const Matrix values = difference(points);
                              if (values.rows() > 0)
                                largest = largest.cwiseMax(values.cwiseAbs().colwise().maxCoeff().transpose());
                              return values.cwiseAbs2();
                            });
  // Nothing is gained below the answer's own error, or rounding's.
  const auto floor_of = [&](int unknown) {
    return volume_ * std::pow(std::max(measures_[unknown].own_error, 1e-13 * measures_[unknown].size()), 2);
  };
  const auto is_short_of = [&](double accuracy, int unknown, double square, double uncertainty) {
    return !measures_[unknown].is_unbounded && uncertainty > accuracy * std::max(square, floor_of(unknown));
  };
  for (const Index first_points = integral.evaluations(); integral.evaluations() < first_points + most_points;) {
    const double accuracy =
        integral.evaluations() < first_points + few_points(domain_) ? wanted_accuracy : needed_accuracy;
    const Vector squares = integral.value();
    const Vector uncertainties = integral.uncertainty();
    Vector importance = Vector::Zero(squares.size());
    for (int unknown = 0; unknown < squares.size(); ++unknown) {
      if (is_short_of(accuracy, unknown, squares[unknown], uncertainties[unknown]))
        importance[unknown] = 1 / std::max(squares[unknown], floor_of(unknown));
    }
    if (importance.isZero(0) || !integral.refine(importance)) break;
  }

  Errors errors;
  const Vector squares = integral.value();
  const Vector uncertainties = integral.uncertainty();
  std::optional<AdaptiveIntegral::Estimate> second;
  for (int unknown = 0; unknown < largest.size(); ++unknown) {
    double square = squares[unknown];
    double uncertainty = uncertainties[unknown];
    if (is_short_of(wanted_accuracy, unknown, square, uncertainty)) {
      if (!second) second = integral.scattered(needed_accuracy / 3);
      const double gap = std::abs(second->value[unknown] - square);
      const double chance = 3 * second->standard_error[unknown];
      const bool takes_over = chance < std::max(gap, uncertainty);
      square = takes_over ? second->value[unknown] : square;
      uncertainty = std::max(uncertainty, takes_over ? chance : gap - chance / 2);
    }
    errors.push_back(norms_from(unknown, square / volume_, uncertainty / volume_, largest[unknown]));
  }
  return errors;
}

}  // namespace pdetrial::harness
