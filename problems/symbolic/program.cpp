#include "problems/symbolic/program.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <unordered_map>

#include "problems/symbolic/arithmetic.hpp"
#include "problems/symbolic/field.hpp"

#if defined(__x86_64__) && !defined(__clang__)
#define PDETRIAL_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define PDETRIAL_WIDEST_VECTORS
#endif

namespace pdetrial::problems {
namespace {

constexpr Index block = 64;

PDETRIAL_WIDEST_VECTORS void compute(Op op, const double* a, const double* b, const double* c,
                                     double* __restrict result, Index count) {
  with_arithmetic(op, [&](auto function) __attribute__((always_inline)) {
    for (Index i = 0; i < count; ++i) result[i] = function(a[i], b[i], c[i]);
  });
}

}  // namespace

Program::Program(const std::vector<Expr>& outputs, const std::vector<Expr>& inputs)
    : inputs_(static_cast<int>(inputs.size())), places_(inputs_) {
  std::unordered_map<std::uint64_t, int> place;
  for (int i = 0; i < inputs_; ++i) place.emplace(inputs[i].id(), i);

  std::vector<Expr> order;
  std::unordered_map<std::uint64_t, int> uses;
  const std::function<void(const Expr&)> schedule = [&](const Expr& e) {
    if (uses[e.id()]++ > 0 || place.contains(e.id())) return;
    if (e.op() == Op::axis || e.op() == Op::jet || e.op() == Op::slot || e.op() == Op::diff) {
      throw std::logic_error("a program uses a variable that is not among its inputs");
    }
    for (const Expr& operand : e.operands()) schedule(operand);
    order.push_back(e);
  };
  for (const Expr& output : outputs) schedule(output);

  // A register is handed on after its last use, so that even long programs work in the first-level cache.
  std::vector<int> spare;
  for (const Expr& e : order) {
    if (spare.empty()) spare.push_back(places_++);
    Instruction instruction{.op = e.op(), .result = spare.back(), .operands = {}, .source = e};
    spare.pop_back();
    place[e.id()] = instruction.result;
    for (int i = 0; i < std::ssize(e.operands()); ++i) {
      const int from = instruction.operands.at(i) = place.at(e[i].id());
      if (--uses[e[i].id()] == 0 && from >= inputs_) spare.push_back(from);
    }
    code_.push_back(std::move(instruction));
  }
  for (const Expr& output : outputs) outputs_.push_back(place.at(output.id()));
}

void Program::execute(const std::vector<Instruction>& code, double* const* places, Index count) {
  for (const auto& [op, result, from, source] : code) {
    if (op == Op::constant) {
      std::fill_n(places[result], count, source.value());
    } else if (op == Op::field) {
      for (Index i = 0; i < count; ++i) {
        std::array<double, 4> at{};
        for (std::size_t axis = 0; axis < source.operands().size(); ++axis) at[axis] = places[from[axis]][i];
        places[result][i] = source.data()->at(at, source.derivative());
      }
    } else {
      compute(op, places[from[0]], places[from[1]], places[from[2]], places[result], count);
    }
  }
}

void Program::run(const Eigen::Ref<const Matrix>& inputs, Eigen::Ref<Matrix> outputs) const {
  thread_local std::vector<double> registers;
  thread_local std::vector<double*> table;
  registers.resize(std::max<std::size_t>(registers.size(), places_ * block));
  table.resize(std::max<std::size_t>(table.size(), places_));
  double** const places = table.data();
  double* const first_register = registers.data();
  for (int i = inputs_; i < places_; ++i) places[i] = first_register + (i - inputs_) * block;
  for (Index first = 0; first < inputs.rows(); first += block) {
    const Index count = std::min(block, inputs.rows() - first);
    // No instruction has an input as its result.
    for (int i = 0; i < inputs_; ++i) places[i] = const_cast<double*>(inputs.col(i).data()) + first;
    execute(code_, places, count);
    for (Index i = 0; i < this->outputs(); ++i) std::copy_n(places[outputs_[i]], count, &outputs(first, i));
  }
}

Matrix Program::operator()(const Eigen::Ref<const Matrix>& inputs) const {
  Matrix result(inputs.rows(), outputs());
  constexpr Index chunk = 4096;
#pragma omp parallel for schedule(static) if (inputs.rows() > 4 * chunk)
  for (Index first = 0; first < inputs.rows(); first += chunk) {
    const Index count = std::min(chunk, inputs.rows() - first);
    run(inputs.middleRows(first, count), result.middleRows(first, count));
  }
  return result;
}

std::vector<Expr> axes_up_to(Index count) {
  std::vector<Expr> axes;
  axes.reserve(count);
  for (int i = 0; i < count; ++i) axes.push_back(Expr::axis(i));
  return axes;
}

Matrix evaluate(const std::vector<Expr>& expressions, const Matrix& points) {
  return Program(expressions, axes_up_to(points.cols()))(points);
}

Vector evaluate(const Expr& expression, const Matrix& points) { return evaluate(std::vector{expression}, points); }

Vector evaluate(const Expr& expression, const Matrix& points, const std::vector<Expr>& variables,
                const Matrix& values) {
  std::vector<Expr> inputs = axes_up_to(points.cols());
  inputs.insert(inputs.end(), variables.begin(), variables.end());
  Matrix table(points.rows(), points.cols() + values.cols());
  table.leftCols(points.cols()) = points;
  table.rightCols(values.cols()) = values;
  return Program({expression}, inputs)(table);
}

}  // namespace pdetrial::problems
