#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "core/matrix.hpp"
#include "problems/symbolic/expression.hpp"

namespace pdetrial::problems {

/// Expressions compiled to straight-line code that runs over blocks of points. It may be run from many threads.
class Program {
 public:
  Program() = default;
  /// `inputs` are the subexpressions whose values the caller supplies; they must cover every axis, jet and slot used.
  Program(const std::vector<Expr>& outputs, const std::vector<Expr>& inputs);

  void run(const Eigen::Ref<const Matrix>& inputs, Eigen::Ref<Matrix> outputs) const;
  [[nodiscard]] Matrix operator()(const Eigen::Ref<const Matrix>& inputs) const;
  [[nodiscard]] Index outputs() const { return std::ssize(outputs_); }

 private:
  /// Places are numbered inputs first, then registers.
  struct Instruction {
    Op op;
    int result;
    std::array<int, 4> operands;
    Expr source;
  };
  static void execute(const std::vector<Instruction>& code, double* const* places, Index count);

  std::vector<Instruction> code_;
  std::vector<int> outputs_;
  int inputs_ = 0;
  int places_ = 0;
};

/// The first `count` axes, as a program's inputs.
std::vector<Expr> axes_up_to(Index count);

/// Expressions in the axes alone, at points.
Matrix evaluate(const std::vector<Expr>& expressions, const Matrix& points);
Vector evaluate(const Expr& expression, const Matrix& points);
/// An expression in the axes and `variables`, whose values at the points are the columns of `values`.
Vector evaluate(const Expr& expression, const Matrix& points, const std::vector<Expr>& variables, const Matrix& values);

}  // namespace pdetrial::problems
