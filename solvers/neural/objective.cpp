#include "solvers/neural/objective.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::neural {
namespace {

using problems::Op;

/// A residual that is linear in the channels, regrouped by them, so that each has one coefficient to compute ahead.
Expr regrouped(const Expr& e, const std::vector<Expr>& channels) {
  std::map<Expr, Expr> zeros;
  Expr sum;
  for (const Expr& channel : channels) {
    const Expr coefficient = partial(e, channel);
    if (coefficient.has(Op::slot) || e.may_jump()) return e;
    sum += coefficient * channel;
    zeros[channel] = 0;
  }
  return sum + substitute(e, zeros);
}

}  // namespace

Objective::Objective(const std::vector<Term>& terms, const Trial& trial, const Network& network, Engine& engine,
                     bool reuse_points)
    : engine_(engine), dimension_(std::ssize(network.axes)), scalars_(trial.scalars) {
  for (const Term& term : terms) {
    Part& part = parts_.emplace_back(compose(term.expressions, trial, network), term.squared);
    std::vector<Expr>& expressions = part.composition.expressions;
    for (Expr& expression : expressions) expression = regrouped(expression, part.composition.outputs);
    const std::vector<Expr> axes = problems::axes_up_to(dimension_);
    part.fixed = reuse_points ? fixed_parts(expressions, [](const Expr& leaf) { return leaf.op() == Op::slot; }) : axes;
    part.fixed_program = problems::Program(part.fixed, axes);
  }
}

void Objective::set_points(int term, const Rule& rule) {
  Part& part = parts_[term];
  part.table.resize(rule.points.rows(), dimension_ + 1 + std::ssize(part.fixed));
  part.table.leftCols(dimension_) = rule.points;
  part.table.col(dimension_) = rule.weights / rule.weights.mean();
  part.fixed_program.run(rule.points, part.table.rightCols(std::ssize(part.fixed)));
  part.order.resize(rule.points.rows());
  std::iota(part.order.begin(), part.order.end(), 0);
  part.batch = part.order;
}

Rule Objective::points(int term) const {
  return {parts_[term].table.leftCols(dimension_), parts_[term].table.col(dimension_)};
}

void Objective::select(int term, Index first, Index size) {
  parts_[term].batch = std::span(parts_[term].order).subspan(first, size);
}

void Objective::select_all() {
  for (Part& part : parts_) {
    std::iota(part.order.begin(), part.order.end(), 0);
    part.batch = part.order;
  }
}

const problems::Program& Objective::program_for(Part& part, Mode mode) const {
  std::optional<problems::Program>& program = part.programs.at(static_cast<std::size_t>(mode));
  if (program) return *program;
  const std::vector<Expr>& channels = part.composition.outputs;
  const Expr weight = Expr::slot({"point weight"});
  std::vector<Expr> scalars;
  scalars.reserve(scalars_);
  for (int i = 0; i < scalars_; ++i) scalars.push_back(trained_scalar(i));

  std::vector<Expr> functions;
  const bool summed = mode == Mode::value || mode == Mode::gradient;
  if (summed) functions.emplace_back(0);
  for (const Expr& e : part.composition.expressions) {
    if (summed) {
      functions[0] += weight * (part.squared ? e * e : e);
    } else {
      functions.push_back(sqrt(weight) * e);
    }
  }
  std::vector<Expr> outputs = functions;
  for (const std::vector<Expr>* variables : {&std::as_const(scalars), &channels}) {
    for (std::size_t i = 0; i < functions.size() && (mode == Mode::gradient || mode == Mode::jacobian); ++i) {
      for (const Expr& variable : *variables) outputs.push_back(partial(functions[i], variable));
    }
  }
  std::vector<Expr> inputs = channels;
  inputs.insert(inputs.end(), scalars.begin(), scalars.end());
  inputs.push_back(weight);
  inputs.insert(inputs.end(), part.fixed.begin(), part.fixed.end());
  return program.emplace(outputs, inputs);
}

Pass Objective::pass_for(Part& part, Mode mode, const Vector& weights) {
  const problems::Program& program = program_for(part, mode);
  const int seeds = mode == Mode::gradient   ? 1
                    : mode == Mode::jacobian ? static_cast<int>(part.composition.expressions.size())
                                             : 0;
  part.results.resize(std::ssize(part.batch), program.outputs() - seeds * std::ssize(part.composition.outputs));
  evaluations_ += std::ssize(part.batch);
  const auto head = [this, &part, &program, &weights](Index first, const Eigen::Ref<const Matrix>& channels,
                                                      Eigen::Ref<Matrix> slopes) {
    thread_local std::vector<double> storage;
    const Index count = channels.rows();
    const Index from_table = part.table.cols() - dimension_;
    const Index columns = channels.cols() + scalars_ + from_table;
    storage.resize(std::max<std::size_t>(storage.size(), count * (columns + program.outputs())));
    Eigen::Map<Matrix> inputs(storage.data(), count, columns);
    Eigen::Map<Matrix> outputs(storage.data() + inputs.size(), count, program.outputs());
    inputs.leftCols(channels.cols()) = channels;
    inputs.middleCols(channels.cols(), scalars_).rowwise() = weights.tail(scalars_).transpose();
    inputs.rightCols(from_table) =
        part.table.rightCols(from_table)(part.batch.subspan(first, count), Eigen::placeholders::all);
    inputs.col(columns - from_table) *= 1 / static_cast<double>(part.batch.size());
    program.run(inputs, outputs);
    part.results.middleRows(first, count) = outputs.leftCols(part.results.cols());
    slopes = outputs.rightCols(slopes.cols());
  };
  return {.channels = part.composition.channels, .table = part.table, .rows = part.batch, .seeds = seeds, .head = head};
}

std::vector<Pass> Objective::passes_for(Mode mode, const Vector& weights) {
  std::vector<Pass> passes;
  passes.reserve(parts_.size());
  for (Part& part : parts_) passes.push_back(pass_for(part, mode, weights));
  return passes;
}

double Objective::value(const Vector& weights) {
  engine_.forward(network_part(weights), passes_for(Mode::value, weights));
  double sum = 0;
  for (const Part& part : parts_) sum += part.results.sum();
  return sum;
}

double Objective::value_and_gradient(const Vector& weights, Vector& gradient) {
  gradient.resize(weights.size());
  engine_.gradient(network_part(weights), passes_for(Mode::gradient, weights),
                   {gradient.data(), network_part(weights).size()});
  double sum = 0;
  gradient.tail(scalars_).setZero();
  for (const Part& part : parts_) {
    sum += part.results.col(0).sum();
    gradient.tail(scalars_) += part.results.rightCols(scalars_).colwise().sum();
  }
  return sum;
}

Index Objective::residual_count() const {
  Index count = 0;
  for (const Part& part : parts_) count += std::ssize(part.batch) * std::ssize(part.composition.expressions);
  return count;
}

Vector Objective::gathered_residuals() const {
  Vector all(residual_count());
  for (Index first = 0; const Part& part : parts_) {
    const auto values = part.results.leftCols(std::ssize(part.composition.expressions));
    all.segment(first, values.size()) = values.transpose().reshaped();
    first += values.size();
  }
  return all;
}

Vector Objective::residuals(const Vector& weights) {
  engine_.forward(network_part(weights), passes_for(Mode::residuals, weights));
  return gathered_residuals();
}

Vector Objective::residuals_and_jacobian(const Vector& weights, Matrix& jacobian) {
  jacobian.resize(weights.size(), residual_count());
  engine_.jacobian(network_part(weights), passes_for(Mode::jacobian, weights),
                   jacobian.topRows(weights.size() - scalars_));
  for (Index first = 0; const Part& part : parts_) {
    const Index functions = std::ssize(part.composition.expressions);
    const Index columns = part.results.rows() * functions;
    if (scalars_ > 0)
      jacobian.block(weights.size() - scalars_, first, scalars_, columns) =
          part.results.rightCols(functions * scalars_).transpose().reshaped(scalars_, columns);
    first += columns;
  }
  return gathered_residuals();
}

}  // namespace pdetrial::neural
